// Run the scorer's ONNX networks with TensorFlow.js. OpenCV.js has no SIMD, and takes several times as long.

import "../runtime/tf-core.js";
import "../runtime/tf-backend-wasm.js";
import { PbfReader } from "../runtime/pbf.js";

const { tf } = globalThis;
const FLOAT_BYTES = 4;

// The fields of onnx.proto that the networks use, by their numbers.
const fields = (readers) => (tag, message, pbf) => readers[tag]?.(message, pbf);
const readTensor = fields({
  1: (tensor, pbf) => pbf.readPackedVarint(tensor.dims),
  8: (tensor, pbf) => (tensor.name = pbf.readString()),
  9: (tensor, pbf) => (tensor.values = new Float32Array(pbf.readBytes().slice().buffer)),
});
const readAttribute = fields({
  1: (attribute, pbf) => (attribute.name = pbf.readString()),
  5: (attribute, pbf) => (attribute.value = pbf.readMessage(readTensor, { dims: [] })),
  8: (attribute, pbf) => pbf.readPackedVarint((attribute.value ??= [])),
});
const readNode = fields({
  1: (node, pbf) => node.inputs.push(pbf.readString()),
  2: (node, pbf) => (node.output = pbf.readString()),
  4: (node, pbf) => (node.type = pbf.readString()),
  5: (node, pbf) => {
    const { name, value } = pbf.readMessage(readAttribute, {});
    node.attributes[name] = value;
  },
});
const readGraph = fields({
  1: (graph, pbf) => graph.nodes.push(pbf.readMessage(readNode, { inputs: [], attributes: {} })),
  5: (graph, pbf) => graph.weights.push(pbf.readMessage(readTensor, { dims: [] })),
});
const readModel = fields({ 7: (graph, pbf) => pbf.readMessage(readGraph, graph) });

// ONNX puts channels before rows and columns, and TensorFlow.js after them.
const channelsLast = (x) => tf.transpose(x, [0, 2, 3, 1]);
const channelsFirst = (x) => (x.rank === 4 ? tf.transpose(x, [0, 3, 1, 2]) : x);

const OPERATIONS = {
  Add: (_, x, y) => tf.add(x, y),
  Cast: (_, x) => x,
  Constant: ({ value }) => value.values,
  Conv({ strides, pads: [top, left, bottom, right], dilations, activation }, x, filter, bias) {
    const pad = [[0, 0], [top, bottom], [left, right], [0, 0]];
    return tf.fused.conv2d({ x, filter, bias, strides, pad, dilations, activation });
  },
  Flatten: (_, x) => tf.reshape(channelsFirst(x), [x.shape[0], -1]),
  Gemm: (_, x, weights, bias) => tf.add(tf.matMul(x, weights, false, true), bias),
  Relu: (_, x) => tf.relu(x),
  Resize: (_, x, __, scales) => tf.image.resizeNearestNeighbor(x, [1, 2].map((axis) => x.shape[axis] * scales[axis + 1])),
};

/** The nodes, with each Relu that alone reads a Conv's output made part of that Conv, which then costs no more. */
function fused(nodes) {
  const readersOf = ({ output }) => nodes.filter(({ inputs }) => inputs.includes(output));
  const merged = new Set();
  for (const conv of nodes.filter(({ type }) => type === "Conv")) {
    const [reader, ...others] = readersOf(conv);
    if (reader?.type !== "Relu" || others.length) continue;
    conv.attributes.activation = "relu";
    conv.output = reader.output;
    merged.add(reader);
  }
  return nodes.filter((node) => !merged.has(node));
}

function readNetwork(bytes) {
  const graph = new PbfReader(bytes).readFields(readModel, { nodes: [], weights: [] });
  const nodes = fused(graph.nodes);
  const unknown = nodes.find((node) => !OPERATIONS[node.type]);
  if (unknown) throw new Error(`The app cannot run the network's ${unknown.type}.`);
  const tensor = ({ values, dims }) =>
    tf.tidy(() => (dims.length === 4 ? tf.transpose(tf.tensor(values, dims), [2, 3, 1, 0]) : tf.tensor(values, dims)));
  const constants = graph.weights.map((each) => [each.name, tensor(each)]);
  return (input) => {
    const values = new Map([...constants, [nodes[0].inputs[0], channelsLast(input)]]);
    for (const { type, attributes, inputs, output } of nodes) {
      values.set(output, OPERATIONS[type](attributes, ...inputs.map((name) => values.get(name))));
    }
    return channelsFirst(values.get(nodes.at(-1).output));
  };
}

/** Returns a function of Python's heap that gives `read`, which turns an ONNX file there into a network. */
export async function loadNetworks(runtimeUrl) {
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false); // threads need headers that a plain host lacks
  tf.wasm.setWasmPaths(runtimeUrl, true);
  if (!(await tf.setBackend("wasm"))) throw new Error("The networks' runtime could not be started.");
  return (heap) => ({
    read(address, length) {
      const network = readNetwork(heap(address, length).slice());
      return (inputAddress, ...shape) =>
        tf.tidy(() => {
          const bytes = heap(inputAddress, tf.util.sizeFromShape(shape) * FLOAT_BYTES);
          const input = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / FLOAT_BYTES);
          const output = network(tf.tensor(input, shape));
          return { shape: output.shape, values: output.dataSync() };
        });
    },
  });
}
