// Mark stretches of a text by mouse, touch or keyboard. The server cuts the text into pieces
// and gives their offsets, so nothing here counts characters.

export class Editor {
  constructor(root) {
    this.root = root;
    this.field = root.querySelector("[type=hidden]");
    this.nothing = root.querySelector("[data-alone]");
    this.kinds = [...root.querySelectorAll("[data-kind]")];
    this.pieces = [...root.querySelectorAll("[data-start]")].map((node) => ({
      node, start: +node.dataset.start, end: +node.dataset.end, plain: node.className,
    }));
    this.words = this.pieces.filter(({ node }) => node.textContent.trim());
    this.marks = JSON.parse(this.field.value).map(([start, end, kind]) => ({ start, end, kind }));
    this.anchor = this.cursor = null; // the selection's two ends, as indices into `words`
    this.listen(root.querySelector(".comment"));
    this.paint();
  }

  listen(text) {
    const wordAt = ({ target }) => this.words.findIndex(({ node }) => node === target);
    let pressed = -1;
    text.addEventListener("mousedown", (event) => {
      pressed = wordAt(event);
      if (pressed >= 0) this.tap(pressed);
    });
    text.addEventListener("mouseover", (event) => {
      const word = wordAt(event);
      if (event.buttons !== 1 || word < 0) return;
      if (pressed < 0) pressed = word; // the drag began between words
      this.select(pressed, word);
    });
    for (const button of this.kinds) {
      button.addEventListener("click", () => this.mark(button.dataset.kind || null));
    }
    this.nothing?.addEventListener("change", () => this.nothing.checked && this.setMarks([]));
  }

  /** A tap selects a word or a whole mark; a second one extends a lone word's selection. */
  tap(word) {
    const mark = this.marks.find((mark) => overlap(mark, this.words[word]));
    const inMark = (other) => overlap(mark, other);
    if (this.tapped === word) this.select(null, null);
    else if (this.tapped != null) this.select(this.tapped, word);
    else if (mark) this.select(this.words.findIndex(inMark), this.words.findLastIndex(inMark));
    else {
      this.select(word, word);
      this.tapped = word;
    }
  }

  /** True if the key was one of the editor's. */
  press({ key, shiftKey }) {
    if (key === "Delete" || (key === "Backspace" && this.selection)) this.setMarks(this.others);
    else if (key === "Escape") this.select(null, null);
    else {
      const word = this.destination(key);
      if (word === undefined) return false;
      this.select(shiftKey ? (this.anchor ?? word) : word, word);
      this.words[word].node.scrollIntoView({ block: "nearest" });
    }
    return true;
  }

  destination(key) {
    const last = this.words.length - 1;
    const forward = this.root.querySelector(".comment").matches(":dir(rtl)") ? -1 : 1;
    const move = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 10, ArrowUp: -10 }[key];
    if (!move) return { Home: 0, End: last }[key];
    return Math.max(0, Math.min(last, (this.cursor ?? this.resume ?? -1) + move));
  }

  get selection() {
    if (this.cursor === null) return null;
    const [first, last] = [this.anchor, this.cursor].sort((a, b) => a - b);
    return { start: this.words[first].start, end: this.words[last].end };
  }

  /** Unmarked words are selected, and saving now would lose them. */
  get isMidway() {
    const { selection } = this;
    return selection && !this.marks.some(({ start, end }) => start <= selection.start && selection.end <= end);
  }

  get others() {
    const { selection } = this;
    return this.marks.filter((mark) => !selection || !overlap(mark, selection));
  }

  select(anchor, cursor) {
    Object.assign(this, { anchor, cursor, resume: this.cursor ?? this.resume, tapped: null });
    this.paint();
    const { selection } = this;
    this.root.querySelector("output").value = selection ? this.quote(selection) : "";
  }

  mark(kind) {
    if (this.selection) this.setMarks([...this.others, { ...this.selection, kind }]);
  }

  setMarks(marks) {
    this.marks = marks.sort((a, b) => a.start - b.start);
    this.field.value = JSON.stringify(marks.map(({ start, end, kind }) => [start, end, kind]));
    if (this.nothing && marks.length) this.nothing.checked = false;
    this.select(null, null);
    // The focus may have been on a button that is gone, or that Enter would press again.
    this.root.closest(".step").focus({ preventScroll: true });
    this.field.dispatchEvent(new Event("change", { bubbles: true }));
  }

  quote(span) {
    return this.pieces.filter((piece) => overlap(piece, span)).map(({ node }) => node.textContent).join("");
  }

  look({ kind }) {
    const button = this.kinds.find((button) => button.dataset.kind === kind);
    return { hue: button?.dataset.hue ?? "", name: button?.lastChild.textContent ?? kind ?? "" };
  }

  paint() {
    const { selection } = this;
    for (const piece of this.pieces) {
      const mark = this.marks.findLast((mark) => overlap(mark, piece));
      const { hue, name } = mark ? this.look(mark) : {};
      const selected = selection && overlap(selection, piece);
      piece.node.className = [piece.plain, mark && "marked", hue, selected && "selected"].filter(Boolean).join(" ");
      if (name && mark.end === piece.end) piece.node.dataset.tag = name;
      else delete piece.node.dataset.tag;
    }
    const list = this.root.querySelector(".marks");
    list.replaceChildren(...this.marks.map((mark) => this.chip(mark, list.dataset.remove)));
  }

  chip(mark, remove) {
    const { hue, name } = this.look(mark);
    const words = [name, this.quote(mark)].filter(Boolean).join(": ");
    const button = Object.assign(document.createElement("button"), {
      type: "button", className: hue, textContent: words, ariaLabel: `${remove} ${words}`,
      onclick: () => this.setMarks(this.marks.filter((other) => other !== mark)),
    });
    const item = document.createElement("li");
    item.append(button);
    return item;
  }
}

const overlap = (one, other) => one.start < other.end && other.start < one.end;
