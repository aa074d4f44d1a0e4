// What is typed into a form is saved at each keystroke, and the form is drawn from that. Tabs share one draft: each
// saves only the field that changed, and shows what the others save.

import { complain } from "./banners.js";
import { grow } from "./page.js";

export class Draft {
  defaults = {}; // for fields that have not been touched
  #unsaved = null; // the values, while the browser will not store them

  /** `scope` tells this draft from others of the same form. */
  constructor(form, ...scope) {
    this.form = form;
    this.key = JSON.stringify([form.id, ...scope]);
    form.addEventListener("input", ({ target }) => this.save({ [target.name]: valueOf(target) }));
    addEventListener("storage", ({ key }) => key === this.key && this.draw());
  }

  /** What was typed, by the name of its field. */
  get typed() {
    return this.#unsaved ?? JSON.parse(localStorage.getItem(this.key)) ?? {};
  }

  get values() {
    return Object.fromEntries(this.#fields.map((field) => [field.name, valueOf(field)]));
  }

  get #fields() {
    return [...this.form.elements].filter((field) => field.name);
  }

  save(values) {
    this.#store({ ...this.typed, ...values });
    this.draw();
  }

  /** Forget values that have been sent. A field that has been changed since keeps its text. */
  discard(sent = this.typed) {
    this.#store(Object.fromEntries(Object.entries(this.typed).filter(([name, value]) => sent[name] !== value)));
    this.draw();
  }

  #store(values) {
    try {
      if (Object.keys(values).length) localStorage.setItem(this.key, JSON.stringify(values));
      else localStorage.removeItem(this.key);
      this.#unsaved = null;
    } catch {
      this.#unsaved = values;
      complain(new Error("This browser cannot save what you are typing. Copy it somewhere before you reload."));
    }
  }

  draw() {
    const wanted = { ...this.defaults, ...this.typed };
    for (const field of this.#fields) {
      const value = wanted[field.name] ?? "";
      if (field.type === "checkbox") field.checked = Boolean(value);
      else if (field.value !== value) field.value = value;
      if (field.type === "textarea") grow(field);
    }
  }
}

const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
