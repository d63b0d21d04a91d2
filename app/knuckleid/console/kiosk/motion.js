// Telling from a thumbnail whether anything has moved, so that an empty room is sent nowhere.

const [WIDTH, HEIGHT] = [32, 24];
const LEVELS = 16; // by which a cell must change, beyond the whole picture's change of brightness
const SHARE = 0.015; // of the cells; a hand that is near enough to match covers a tenth

export class Motion {
  #context = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { willReadFrequently: true });
  #reference;

  /** Against the last picture that showed motion, so that slow motion adds up. */
  isSeenIn(video) {
    this.#context.imageSmoothingQuality = "medium"; // averages, which takes out the noise
    this.#context.drawImage(video, 0, 0, WIDTH, HEIGHT);
    const { data } = this.#context.getImageData(0, 0, WIDTH, HEIGHT);
    const cells = data.filter((_, at) => at % 4 !== 3);
    const hasMoved = !this.#reference || changed(this.#reference, cells) > SHARE * cells.length;
    if (hasMoved) this.#reference = cells;
    return hasMoved;
  }
}

function changed(before, after) {
  const sum = (cells) => cells.reduce((total, level) => total + level, 1);
  const gain = sum(after) / sum(before);
  return after.filter((level, at) => Math.abs(level - gain * before[at]) > LEVELS).length;
}
