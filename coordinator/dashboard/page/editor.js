'use strict';
// The form that adds a property to the campaign's file, or changes one.

const STATEMENT_KEYS = ['invariant', 'ltl', 'check', 'p', 'q', 'after', 'before', 'until'];

class Editor {
  constructor() {
    this.dialog = /** @type {HTMLDialogElement} */ (byId('editor'));
    this.form = /** @type {HTMLFormElement} */ (byId('form'));
    /** @type {Record<string, string>} */
    this.original = {};
    this.field('kind').addEventListener('change', () => this.showFields());
    byId('cancel').addEventListener('click', () => this.dialog.close());
    this.form.addEventListener('submit', event => {
      event.preventDefault();
      this.save();
    });
  }

  /** @param {string} name */
  field(name) {
    return /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
  }

  /** @param {Record<string, string>} fields none for a new property @param {string[]} models */
  open(fields, models) {
    this.original = fields;
    byId('editor-title').textContent = fields.name ? 'Edit the property' : 'Add a property';
    this.field('model').replaceChildren(element('option', { value: '' }, fields.name ? 'As it is' : 'The first'),
      ...models.map(name => element('option', { value: name }, name)));
    for (const key of ['name', 'feature', 'description', 'model', ...STATEMENT_KEYS]) {
      this.field(key).value = fields[key] || '';
    }
    this.field('kind').value = fields.pattern || ['ltl', 'check'].find(key => key in fields) || 'invariant';
    this.field('fair').checked = 'fair' in fields;
    showProblem(byId('refusal'), '');
    this.showFields();
    this.dialog.showModal();
  }

  keysInUse() {
    const kind = this.field('kind').value;
    if (STATEMENT_KEYS.includes(kind)) return [kind];
    if (kind === 'recurrence' || kind === 'persistence') return ['p', 'after'];
    return ['p', 'after', 'before', 'until', ...(kind === 'response' || kind === 'precedence' ? ['q'] : [])];
  }

  showFields() {
    for (const key of STATEMENT_KEYS) {
      /** @type {HTMLElement} */ (this.field(key).parentElement).hidden = !this.keysInUse().includes(key);
    }
  }

  async save() {
    const kind = this.field('kind').value;
    /** @type {Record<string, string>} */
    const fields = {
      pattern: STATEMENT_KEYS.includes(kind) ? '' : kind,
      fair: this.field('fair').checked ? 'true' : '',
    };
    for (const key of ['name', 'feature', 'description']) fields[key] = this.field(key).value;
    for (const key of STATEMENT_KEYS) fields[key] = this.keysInUse().includes(key) ? this.field(key).value : '';
    if (this.field('model').value) fields.model = this.field('model').value;
    // Only what was changed is sent, so that an edit made meanwhile to another key is kept.
    for (const key of Object.keys(fields)) {
      if (key !== 'name' && fields[key] === (this.original[key] || '')) delete fields[key];
    }
    try {
      await ask('/api/property', { name: this.original.name || '' }, fields);
      this.dialog.close();
    } catch (error) {
      showProblem(byId('refusal'), error);
    }
  }
}
