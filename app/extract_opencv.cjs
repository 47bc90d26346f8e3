// node extract_opencv.cjs OPENCV_JS OUTPUT: write the WebAssembly that opencv.js carries inside itself.

const [script, output] = process.argv.slice(2);
WebAssembly.instantiate = (binary) => {
  require("node:fs").writeFileSync(output, binary);
  process.exit();
};
require(script);
