'use strict';
// The runs of the store: their progress, workers, coverage and tree.

/**
 * @typedef {{expanded: number, per_second: number, stolen: number, bytes_sent: number, memory_bytes: number,
 *   solver_seconds: number}} WorkerFigures
 * @typedef {{number: number, ending?: string, activity?: string, states?: number, seconds?: number,
 *   transport?: string, workers?: WorkerFigures[], samples: number[][]}} Search
 * @typedef {{run: string, state: string, command: string, model: string, verdict: string|null, states: number,
 *   bytes: number, damage?: string, searches: Search[]}} Run
 * @typedef {{id: number, parent: number|null, fired: string[], inputs: string[], outputs: string[],
 *   changes: string[], guards: string[], path_condition: string[], states: string[], findings: string[],
 *   cut?: {reason: string}|null}} TreeNode
 */

/** @param {string} title @param {number[][]} points seconds and value @param {(value: number) => string} format */
function plot(title, points, format) {
  const [width, height] = [0, 1].map(axis => Math.max(...points.map(point => point[axis]), 1e-9));
  const caption = `${title}: up to ${format(height)}, over ${width.toFixed(width < 1 ? 3 : 1)} s`;
  const [svg, line] = ['svg', 'polyline'].map(tag => document.createElementNS('http://www.w3.org/2000/svg', tag));
  const attributes = { viewBox: '0 -2 100 104', preserveAspectRatio: 'none', role: 'img', 'aria-label': caption };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  line.setAttribute('points', points.map(([x, y]) => `${100 * x / width},${100 - 100 * y / height}`).join(' '));
  svg.append(line);
  return element('figure', {}, element('figcaption', { class: 'faint' }, caption), svg);
}

/** @param {Search} search */
function plotsOf(search) {
  /** @param {number} column */
  const series = column => [[0, 0], ...search.samples.map(sample => [sample[0], sample[column]])];
  const end = search.activity || !search.seconds ? [] : [[search.seconds, search.states || 0]];
  const plots = element('div', { class: 'plots' }, plot('States', [...series(1), ...end], grouped));
  if (search.samples.length > 0) plots.append(plot('Frontier', series(2), grouped), plot('Memory', series(3), sizeText));
  return plots;
}

/** @param {WorkerFigures[]} workers */
function workerTable(workers) {
  /** @param {string} tag @param {string[]} cells */
  const row = (tag, cells) => element('tr', {}, ...cells.map(cell => element(tag, {}, cell)));
  return element('table', {}, row('th', ['Worker', 'Expanded', 'A second', 'Stolen', 'Sent', 'Memory', 'In Z3']),
    ...workers.map((worker, i) => row('td', [
      ...[i, worker.expanded, worker.per_second, worker.stolen].map(grouped),
      ...[worker.bytes_sent, worker.memory_bytes].map(sizeText), `${worker.solver_seconds.toFixed(1)} s`])));
}

/**
 * Its children are made when it is first unfolded.
 * @param {TreeNode} node
 * @param {Map<number|null, TreeNode[]>} below
 */
function treeNode(node, below) {
  const guards = node.guards.map(guard => `[${guard}]`);
  const step = [...node.fired, ...node.inputs, ...guards, ...node.outputs, ...node.findings].join('  ');
  const body = element('div');
  const details = element('details', { class: 'node' }, element('summary', {}, step || 'the start'), body);
  details.addEventListener('toggle', () => {
    const facts = {
      states: node.states.join(', '),
      changes: node.changes.join(', '),
      'path condition': node.path_condition.join(' and '),
      'ends here': node.cut ? node.cut.reason : '',
    };
    for (const [name, text] of Object.entries(facts)) {
      if (text) body.append(element('p', { class: 'faint' }, `${name}: ${text}`));
    }
    for (const child of below.get(node.id) || []) body.append(treeNode(child, below));
  }, { once: true });
  return details;
}

class RunsView {
  constructor() {
    this.chosen = '';
    /** Counts what was asked for below the figures, so that a late answer is dropped. */
    this.asked = 0;
  }

  async refresh() {
    /** @type {{runs: Run[]}} */
    const { runs } = await ask('/api/runs');
    runs.reverse();
    if (!runs.some(({ run }) => run === this.chosen)) this.chosen = runs.length > 0 ? runs[0].run : '';
    redraw(byId('run-list'), [runs, this.chosen], () => [
      element('h2', {}, runs.length > 0 ? 'Runs' : 'The store has no runs yet.'), ...runs.map(run => this.entry(run))]);
    /** @type {Run|null} */
    const run = this.chosen ? await ask('/api/run', { name: this.chosen }) : null;
    if (run && run.run !== this.chosen) return;
    redraw(byId('run-figures'), run, () => (run ? this.figures(run) : []));
    redraw(byId('run-extra'), this.chosen, () => []);
  }

  /** @param {Run} run */
  entry(run) {
    const facts = `${run.command} \u00b7 ${run.verdict || run.state} \u00b7 states: ${grouped(run.states)}`;
    const label = element('span', {}, element('b', {}, run.run), element('br'), element('span', { class: 'faint' }, facts));
    return button(label, () => {
      this.chosen = run.run;
      this.asked++;
      this.refresh().catch(error => showProblem(byId('problem'), error));
    }, { id: `run-${encodeURIComponent(run.run)}`, 'aria-current': String(run.run === this.chosen) });
  }

  /** @param {Run} run */
  figures(run) {
    const head = element('section', { class: 'card' },
      element('div', { class: 'heading' }, element('h2', {}, run.run),
        button('Tree', () => this.showExtra(() => this.tree(500)), { id: 'tree' })),
      element('p', {}, `${run.command} ${run.model} \u00b7 ${run.state} \u00b7 ${sizeText(run.bytes)} on disk`),
      element('p', {}, run.damage || ''));
    return [head, ...run.searches.map(search => element('section', { class: 'card' },
      element('div', { class: 'heading' },
        element('h2', {}, `Search ${search.number}: ${search.activity || search.ending || 'not begun'}`),
        button('Coverage', () => this.showExtra(() => this.coverage(search)), { id: `coverage-${search.number}` })),
      plotsOf(search), workerTable(search.workers || []), element('p', { class: 'faint' }, search.transport || '')))];
  }

  /** @param {() => Promise<Node[]>} load */
  async showExtra(load) {
    const asked = ++this.asked;
    const parts = await load().catch(error => [element('pre', { class: 'problem', role: 'alert' }, error.message)]);
    if (asked !== this.asked) return;
    const card = element('section', { class: 'card', tabindex: '-1' }, ...parts);
    byId('run-extra').replaceChildren(card);
    card.focus({ preventScroll: true });
    card.scrollIntoView();
  }

  /** @param {Search} search */
  async coverage(search) {
    /** @type {{fired: number, total: number, files: {path: string, text: string, fired: number[], missed: number[]}[]}} */
    const { fired, total, files } = await ask('/api/run/coverage', { name: this.chosen, search: String(search.number) });
    return [
      element('h2', {}, `${fired} of ${total} transitions fired`),
      element('p', { class: 'faint' }, '\u2713 all of the line fired   \u2715 some of it never did'),
      ...files.flatMap(file => {
        const marks = new Map(file.fired.map(line => [line, 'fired']));
        for (const line of file.missed) marks.set(line, 'missed');
        const source = listing(file.text, line => marks.get(line) || '');
        return [element('h3', {}, file.path), element('div', { class: 'listing' }, source)];
      }),
    ];
  }

  /** @param {number} limit @returns {Promise<Node[]>} */
  async tree(limit) {
    /** @type {{nodes: TreeNode[], notes: string[]}} */
    const { nodes, notes } = await ask('/api/run/tree', { name: this.chosen, limit: String(limit) });
    /** @type {Map<number|null, TreeNode[]>} */
    const below = new Map();
    for (const node of nodes) {
      const siblings = below.get(node.parent) || [];
      siblings.push(node);
      below.set(node.parent, siblings);
    }
    const more = button('Load ten times as many', () => this.showExtra(() => this.tree(10 * limit)), { id: 'more' });
    more.hidden = nodes.length < limit || limit >= 50000;
    return [
      element('div', { class: 'heading' }, element('h2', {}, `Tree of ${grouped(nodes.length)} nodes`), more),
      ...notes.map(note => element('p', { class: 'faint' }, note)),
      ...(below.get(null) || []).map(root => treeNode(root, below)),
    ];
  }
}
