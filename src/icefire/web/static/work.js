// The form for one comment: child questions, keys, timing and saving.

import { Editor } from "./editor.js";
import { deliver, unsent } from "./outbox.js";

class Work {
  constructor(form) {
    this.form = form;
    this.opened = new Set(this.all("[data-context][open]").map(({ dataset }) => dataset.context));
    this.editors = new Map(this.all(".editor").map((root) => [root.closest(".step"), new Editor(root)]));
    this.milliseconds = 0;
    this.shownAt = performance.now();
    form.addEventListener("change", (event) => this.changed(event.target));
    form.addEventListener("focusin", (event) => this.activate(event.target.closest(".step")));
    form.addEventListener("submit", (event) => this.submit(event));
    // The second half of a double click would land on the next comment's button.
    form.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".bar button") && event.preventDefault());
    for (const details of this.all("[data-context]")) {
      details.addEventListener("toggle", () => this.opened.add(details.dataset.context));
    }
    this.showQuestions();
    (this.open ?? this.steps[0])?.focus({ preventScroll: true });
  }

  all(selector) {
    return [...this.form.querySelectorAll(selector)];
  }

  get steps() {
    return this.all(".step").filter((step) => !step.closest("[hidden]"));
  }

  /** The first question that still needs an answer. */
  get open() {
    return this.steps.find((step) => !this.isAnswered(step));
  }

  /** In the audit, where there is nothing to tick, having no marks is an answer too. */
  isAnswered(step) {
    const editor = this.editors.get(step);
    if (editor?.isMidway) return false;
    return step.querySelector(":checked") || (editor && (editor.marks.length || !editor.nothing));
  }

  activate(step) {
    if (!step) return;
    this.active?.classList.remove("active");
    this.active = step;
    step.classList.add("active");
  }

  /** Parents come first, so one pass settles every level. */
  showQuestions() {
    const chosen = new Map();
    for (const question of this.all("[data-task]")) {
      const when = JSON.parse(question.dataset.when ?? "[]");
      const applies = when.every(([parent, labels]) => labels.some((label) => chosen.get(parent).includes(label)));
      question.hidden = question.disabled = !applies;
      const labels = [...question.querySelectorAll(":checked")].map((input) => input.value);
      const allNo = labels.length && !labels.some(Boolean) && !question.querySelector(".step:not(:has(:checked))");
      chosen.set(question.dataset.task, !applies ? [] : allNo ? [question.dataset.none] : labels);
    }
  }

  changed(input) {
    if (input.name === "flag") (input.checked ? this.form.elements.note : this.active).focus();
    if (input.type === "checkbox" && input.checked) {
      for (const other of input.closest(".choices")?.querySelectorAll("input") ?? []) {
        if (other !== input && ("alone" in input.dataset || "alone" in other.dataset)) other.checked = false;
      }
    }
    this.activate(input.closest(".step"));
    this.all(".fault").forEach((message) => (message.hidden = true));
    this.showQuestions();
    if (input.type === "radio") this.open?.scrollIntoView({ block: "nearest" });
  }

  /** Move by questions. False if there is none that way. */
  go(offset) {
    const step = this.steps[this.steps.indexOf(this.active) + offset];
    step?.focus();
    return Boolean(step);
  }

  /** True if the key was the form's. */
  press(event, key) {
    const { active } = this;
    const choice = active?.querySelector(`[data-choice="${CSS.escape(key)}"]`);
    const typing = event.target.matches("[type=text]");
    if (key === "Enter" && !event.target.matches("a, button, summary")) this.enter();
    else if (typing && key === "Escape") active.focus();
    else if (typing || !active) return false;
    else if (this.editors.get(active)?.press(event)) return true;
    else if (key === "Backspace") this.go(-1);
    else if (choice) this.choose(choice);
    else return false;
    return true;
  }

  choose(control) {
    // Opened context may have pushed the question out of sight.
    if (control.matches("input")) control.scrollIntoView({ block: "nearest" });
    control.click();
    if (control.type !== "radio" || !this.go(1)) this.active.focus({ preventScroll: true });
  }

  enter() {
    if (this.open && this.open !== this.active) this.open.focus();
    else this.form.querySelector("#save")?.click();
  }

  submit(event) {
    event.preventDefault();
    if (event.submitter.id === "save" && this.open) return this.remind(this.open);
    const fields = new URLSearchParams(new FormData(this.form, event.submitter));
    this.opened.forEach((part) => fields.append("opened", part));
    fields.set("milliseconds", Math.round(this.milliseconds + performance.now() - this.shownAt));
    this.send(fields.toString());
  }

  remind(step) {
    const isMidway = this.editors.get(step)?.isMidway;
    const message = isMidway ? step.querySelector(".unlabelled") : step.appendChild(this.form.querySelector(".unanswered"));
    message.hidden = false;
    step.focus();
  }

  async send(body) {
    if (this.form.inert) return;
    this.form.inert = true;
    const address = this.form.action;
    const page = await deliver(this.form, body);
    document.getElementById("page").replaceWith(page);
    history.replaceState(null, "", address);
    scrollTo(0, 0);
    start();
  }

  /** Time in another tab does not count. */
  visibilityChanged() {
    if (document.hidden) this.milliseconds += performance.now() - this.shownAt;
    this.shownAt = performance.now();
  }
}

let work;

function start() {
  const form = document.getElementById("work");
  work = form && new Work(form);
}

/** On a layout without Latin letters or plain digits, a key is known by its place. */
function keyOf({ key, code }) {
  if (key.length > 1) return key;
  return (/[a-z\d]/i.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

function shortcut(event, key) {
  if (event.target.matches("[type=text], textarea")) return false;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  control?.click();
  return Boolean(control);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || work?.form.inert) return;
  const key = keyOf(event);
  // A key that is held down must not answer comment after comment.
  const held = event.repeat && /^(Enter|.)$/.test(key) && !event.target.matches("input, textarea");
  const reading = document.querySelector(":popover-open") && key !== "g";
  if (held || (!reading && (work?.press(event, key) || shortcut(event, key)))) event.preventDefault();
});
document.addEventListener("visibilitychange", () => work?.visibilityChanged());

start();
if (work && unsent(work.form)) work.send(unsent(work.form));
