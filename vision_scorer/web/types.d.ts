// The types that JSDoc comments name. `make lint` generates Api, the scorer's answers, from the OpenAPI document.

type Api = import("../../build/api.js").Api;

/** An answer, or the error that came in its place, or undefined while it loads. */
type Loaded<T> = (T & { error?: Problem }) | undefined;
type Problem = { code: string; message: string };

type Match = Api["match"];
type Format = Match["format"];
type PlayedRound = Match["rounds"][number];
type Round = Api["round"]["round"];
type RoundKey = Pick<Round, "match" | "id">;
type RoundEdit = Omit<Api["roundEdit"], "colours"> & { colours?: string[] };
type Question = Round["questions"][number];
type Disc = Round["discs"][number] & { unsaved?: boolean };
type Side = { name: string; colour: string; badge?: number };
type Statistics = Api["statistics"];
type RoundStatistics = Statistics["rounds"][number];

/** `receivedMs` is the page's own clock when the answer came. */
type ClubEvent = Api["event"] & { receivedMs?: number };
type TableView = Api["table"] & { receivedMs?: number };
type Stage = ClubEvent["stages"][number];
type Bracket = ClubEvent["playoff"]["brackets"][number];
type Tie = ClubEvent["ties"][number];
type Game = ClubEvent["games"][number];
type Table = Game["tables"][number];
type TablePlace = { event: string; table: number };
type CardPlace = { eventId: string; game: Pick<Game, "number" | "stage">; table: Table };
type EventContext = { back: string; backLabel: string; title?: string; table?: Table; clock?: ClubEvent["clock"] };
type ClockFace = { phase: ClubEvent["clock"]["state"] | "warning"; remainingS: number; text: string; label: string };

type ServerCamera = Api["cameras"]["cameras"][number];
/** Any camera's status. That of `v1/live` has no `id`, table or health, and is "off" when there is no camera. */
type Camera = Omit<Api["live"], "state"> & { state: Api["live"]["state"] | "off" } & Partial<
    Omit<ServerCamera, "state">
  >;

/** A write in the outbox. `revision` is the one that was on show, and `summary` names the change for people. */
type Change = Record<"id" | "method" | "url" | "screen" | "tab", string> & {
  body?: RoundEdit & Partial<Pick<Match, "ending">> & { twenty?: boolean };
  revision?: number;
  summary?: string;
  order: number;
};

/** A photo's round, and what to score it with: a quick score's number of sides, and what was tapped in it. */
type PhotoTarget = { round: RoundKey; sides?: number; revision?: number; hint?: string[]; sideDiscs?: string[] };
/** The discs tapped in a `picture`, a place for each colour in turn, or null for one that is not on the board. */
type SideTaps = { picture: string; sides: number; coloursEach: number; places: Point[]; problem?: string };
/** What is stored of a photo. Its outcome is an `error`, or the address of its round's `picture`. */
type PhotoRecord = PhotoTarget & {
  id: string;
  editId: string;
  screen: string;
  tab?: string;
  takenMs: number;
  resumes?: number;
  ring: string;
  points: Point[];
  error?: Problem;
  picture?: string;
};
type Preview = { url?: string; size?: Point; error?: string };
/** A photo that this tab holds. `share` is how much of it has been sent, and `delay` why it waits. */
type Photo = {
  record: PhotoRecord;
  file: File;
  share: number;
  delay?: "busy" | "unreachable";
  attempt?: AbortController;
  saving?: Promise<boolean>;
  isStored?: boolean;
  preview?: Preview;
  cursor?: Point;
};

/** A shot of the JSON results. Those with the same `round` and `view` share their axes. `twenty` is as corrected. */
type ChartShot = Partial<Omit<Extract<Round["reading"], { shots: unknown }>["shots"][number], "tallies">> & {
  round?: string | number;
  twenty?: boolean;
  title?: string;
};

type DeskStatus = Omit<Api["desk"], "results">;
type DeskResults = Api["desk"]["results"];
type DeskStep = DeskResults["steps"][number];
type DeskChoice = DeskStep["choices"][number];
type DeskSide = DeskStep["sides"][number];
type DeskStretch = DeskStep["loops"][number];
type DeskAnswer = { action?: DeskStep["actions"][number] } & Record<string, unknown>;
type DeskSaved = Omit<Api["deskSaved"], "desk"> & { id: string };
/** A write to the desk that has not been answered. `undoes` is the answer that it takes back. */
type DeskWrite = { id: string; path: string; body: object; undoes: DeskSaved | null };

type Point = number[];
type View = import("preact").ComponentChildren;
type Attributes = Record<string, unknown>;
type Action = [label: string, act: () => unknown];
type Bar = { title?: View; subtitle?: View; back?: string; aside?: View };
type Column<Row> = [heading: string, fullHeading: string, cell: (row: Row) => View];
