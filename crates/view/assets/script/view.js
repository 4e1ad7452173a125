// What the reader has chosen to look at. Every part of a page draws itself from this.

const LEAST_WIDTH = 40;

class View {
  time = 0;
  // Simulated seconds to a real one, and whether they are passing.
  speed = 1;
  isPlaying = false;
  // It keeps to the end of a live run.
  isFollowing = false;
  // A mote's `id`, which holds across runs, or a `cell`'s index.
  selected = null;
  hidden = new Set();
  shading = "none";
  zoom = 1;
  // In metres; null for the middle of the field.
  centre = null;
  #painters = [];
  #isDue = false;

  constructor(runs) {
    this.runs = runs;
  }

  get reached() {
    return Math.max(...this.runs.map((run) => run.reached));
  }

  get length() {
    return Math.max(1, ...this.runs.map((run) => run.length));
  }

  get version() {
    return sum(this.runs.map((run) => run.version));
  }

  set(changes = {}) {
    Object.assign(this, changes);
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => this.paint());
  }

  seek(time, changes = {}) {
    this.set({ time: clamp(time, 0, this.reached), isFollowing: false, ...changes });
  }

  // Has `paint` called whenever the runs have grown, or anything that `inputs` lists has changed.
  watch(inputs, paint) {
    this.#painters.push({ inputs, paint, seen: null });
  }

  // The same, for an element whose `content` is made anew each time.
  bind(element, inputs, content) {
    this.watch(inputs, () => refill(element, content()));
    return element;
  }

  // Gives an object whose `width` and `height` keep up with the element's.
  measure(element) {
    const size = { width: 0, height: 0 };
    new ResizeObserver(([{ contentRect }]) => {
      // What is hidden keeps its last drawing. The rest is drawn at once, to be right in this frame.
      if (contentRect.width < LEAST_WIDTH) return;
      Object.assign(size, { width: contentRect.width, height: contentRect.height });
      this.paint();
    }).observe(element);
    return size;
  }

  paint() {
    this.#isDue = false;
    for (const painter of this.#painters) {
      const inputs = [this.version, ...painter.inputs()];
      if (painter.seen?.every((input, index) => input === inputs[index])) continue;
      painter.seen = inputs;
      painter.paint();
    }
  }
}
