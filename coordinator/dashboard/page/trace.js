'use strict';
// A counterexample, stepped through beside its source or as a sequence chart.

/**
 * @typedef {{machine?: string, label?: string, file?: string, line?: number, changes: Record<string, string>,
 *   findings?: string[], events?: {kind: string, name: string, values: string[]}[]}} Action
 * @typedef {{files: Record<string, string>, numbers: number[], story: {steps: Action[][], cycle_start?: number}}} Trace
 */

/** The list and the chart hold this many steps at a time, so that a long trace is as quick as a short one. */
const PAGE_STEPS = 100;
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

class TraceView {
  /** @param {string} name @param {Trace} trace */
  constructor(name, trace) {
    this.name = name;
    this.trace = trace;
    this.steps = trace.story.steps;
    this.at = 0;
    this.asChart = false;
    this.slider = /** @type {HTMLInputElement} */ (
      element('input', { id: 'slider', type: 'range', max: String(this.steps.length - 1), 'aria-label': 'Step' }));
    this.slider.addEventListener('input', () => this.go(this.slider.valueAsNumber));
    this.position = element('span', { id: 'position', role: 'status' });
    this.list = element('div', { id: 'steps' });
    this.values = element('div', { id: 'values', tabindex: '0' });
    this.caption = element('h3');
    this.stage = element('div', { id: 'stage', tabindex: '0' });
    this.tabs = [
      button('Source', () => this.showChart(false), { id: 'as-source' }),
      button('Sequence chart', () => this.showChart(true), { id: 'as-chart' }),
    ];
  }

  /** @param {HTMLElement} parent */
  mount(parent) {
    parent.replaceChildren(
      element('div', { class: 'buttons' },
        button('First', () => this.go(0), { id: 'first' }),
        button('Back', () => this.go(this.at - 1), { id: 'back' }),
        button('Next', () => this.go(this.at + 1), { id: 'next' }),
        button('Last', () => this.go(Infinity), { id: 'last' }),
        this.slider, this.position, ...this.tabs),
      element('div', { class: 'panes' },
        element('section', { class: 'pane' }, element('h3', {}, 'Steps'), this.list),
        element('section', { class: 'pane' }, element('h3', {}, 'Values after the step'), this.values),
        element('section', { class: 'pane tall' }, this.caption, this.stage)));
    this.go(Infinity);
  }

  /** @param {string} key @returns {boolean} whether the key is one of the view's */
  press(key) {
    /** @type {Record<string, number>} */
    const moves = {
      ArrowLeft: -1, ArrowRight: 1, PageUp: -PAGE_STEPS, PageDown: PAGE_STEPS, Home: -Infinity, End: Infinity,
    };
    if (key in moves) this.go(this.at + moves[key]);
    return key in moves;
  }

  /** @param {boolean} asChart */
  showChart(asChart) {
    this.asChart = asChart;
    this.go(this.at);
  }

  /** @param {number} index */
  go(index) {
    this.at = Math.max(0, Math.min(index, this.steps.length - 1));
    const numbers = this.trace.numbers;
    const first = this.at - this.at % PAGE_STEPS;
    this.slider.value = String(this.at);
    this.position.textContent = `step ${grouped(numbers[this.at])} of ${grouped(numbers[numbers.length - 1])}`;
    this.tabs.forEach((tab, i) => tab.setAttribute('aria-pressed', String(this.asChart === (i === 1))));
    this.drawSteps(first);
    this.drawValues();
    if (this.asChart) this.drawChart(first);
    else this.drawSource();
  }

  /** @param {number} first */
  drawSteps(first) {
    const page = this.steps.slice(first, first + PAGE_STEPS);
    redraw(this.list, first, () => page.map((_, i) => this.stepRow(first + i)));
    [...this.list.children].forEach((row, i) => row.setAttribute('aria-current', String(first + i === this.at)));
    reveal(this.list, this.list.children[this.at - first]);
  }

  /** @param {number} index */
  stepRow(index) {
    const number = this.trace.numbers[index];
    const actions = this.steps[index].filter(action => action.label);
    const findings = this.steps[index].flatMap(action => action.findings || []);
    const what = actions.map((action, i) => {
      const continues = i > 0 && action.machine === actions[i - 1].machine;
      return continues ? action.label : `${action.machine}: ${action.label}`;
    }).join('; ') || (number === 0 ? 'the start' : findings.join('; '));
    const repeats = number >= (this.trace.story.cycle_start || Infinity);
    const sign = findings.length > 0 ? '\u2715' : repeats ? '\u21bb' : ' ';
    // In a step of many statements, the messages say most.
    const messages = actions.length <= 2 ? [] : actions.flatMap(({ machine, events }) => (events || []).map(
      ({ kind, name, values }) => `${machine}: ${name}${kind === 'send' || kind === 'output' ? '!' : '?'}${values}`));
    const title = repeats ? `repeats for ever: ${what}` : what;
    return button(`${String(number).padStart(3)} ${sign} ${messages.join('; ') || what}`, () => this.go(index),
      { class: 'step', tabindex: '-1', title });
  }

  drawValues() {
    /** @type {Map<string, string>} */
    const values = new Map();
    let earlier = new Map();
    for (let i = 0; i <= this.at; i++) {
      // Nothing is known of the steps that a very long trace leaves out.
      if (i > 0 && this.trace.numbers[i] > this.trace.numbers[i - 1] + 1) values.clear();
      if (i === this.at) earlier = new Map(values);
      for (const action of this.steps[i]) {
        for (const [name, value] of Object.entries(action.changes)) values.set(name, value);
      }
    }
    const rows = [...values].sort(([a], [b]) => NAME_ORDER.compare(a, b)).map(([name, value]) => {
      if (earlier.get(name) === value) return element('div', {}, `  ${name} = ${value}`);
      const was = earlier.has(name) ? `  (was ${earlier.get(name)})` : '';
      return element('div', { class: 'changed' }, `\u25b8 ${name} = ${value}${was}`);
    });
    this.values.replaceChildren(...rows.sort((a, b) => b.className.length - a.className.length));
  }

  drawSource() {
    const { files } = this.trace;
    /** @param {Action} action */
    const placed = action => Boolean(action.file && action.file in files && !action.file.startsWith('<'));
    // A step that only ends the trace has no place, so the one before it stays in view.
    const actions = [this.at, this.at - 1].map(i => (this.steps[i] || []).filter(placed)).find(some => some.length);
    const last = actions && actions[actions.length - 1];
    const file = (last && last.file) || Object.keys(files).find(path => !path.startsWith('<')) || '';
    this.caption.textContent = file.slice(file.lastIndexOf('/') + 1);
    this.caption.title = file;
    this.stage.className = '';
    redraw(this.stage, file, () => [listing(files[file] || '', () => '')]);
    const rows = this.stage.getElementsByClassName('row');
    for (const row of this.stage.querySelectorAll('.here')) row.classList.remove('here');
    for (const action of this.steps[this.at]) {
      const row = action.file === file && rows[(action.line || 0) - 1];
      if (row) row.classList.add('here');
    }
    if (last) reveal(this.stage, rows[(last.line || 0) - 1]);
  }

  /** @param {number} first */
  drawChart(first) {
    const last = Math.min(first + PAGE_STEPS, this.steps.length) - 1;
    const caption = `Steps ${grouped(this.trace.numbers[first])} to ${grouped(this.trace.numbers[last])}`;
    this.caption.textContent = caption;
    this.stage.className = 'chart';
    const src = address('/api/chart', { name: this.name, from: String(first) });
    const pictures = [{ src, alt: `Sequence chart. ${caption}.` }];
    if (this.steps[last].some(action => !action.machine && (action.label || '').startsWith('cut of '))) {
      pictures.unshift({ src: address('/api/cut', { name: this.name }), alt: 'The violated chart, with its cut.' });
    }
    redraw(this.stage, first, () => pictures.map(picture => element('img', picture)));
  }
}
