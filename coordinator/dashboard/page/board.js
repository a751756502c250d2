'use strict';
// The campaign: a line for each property, and the details of the chosen one.

/**
 * @typedef {{name: string, feature: string, description: string, statement: string, fields: Record<string, string>,
 *   verdict: string, round: number, summary: string, steps?: number, seconds: number, activity?: string,
 *   held?: boolean, history: {time: string, event: string, detail: string}[]}} Property
 * @typedef {{title: string, file: string, models: string[], rounds: number, seconds: number, properties: Property[],
 *   activity?: string, activity_states?: number, paused?: boolean, error?: string, table?: TableChanges}} Campaign
 * @typedef {{text: string, where: string, entry?: string, cause?: string}} TableChange
 * @typedef {{add: TableChange[], delete: TableChange[]}} TableChanges
 */

/** @param {Property} property */
function verdictOf(property) {
  const open = property.held ? 'stopped' : property.activity ? 'checking' : 'open';
  return element('span', { class: `verdict ${property.verdict}` },
    property.verdict === 'unknown' ? open : property.verdict);
}

/**
 * One segment for each round, and one for the exhaustive search.
 * @param {Property} property
 * @param {number} rounds
 */
function trackOf(property, rounds) {
  const open = property.verdict === 'unknown';
  // An exhaustive search that has not ended fills nothing.
  const done = open ? Math.min(property.round, rounds) : Math.max(property.round, 1);
  const busy = !open || !property.activity ? -1 : property.activity.startsWith('exhaustive') ? rounds : done;
  const segments = Array.from({ length: rounds + 1 },
    (_, i) => element('i', { class: i < done ? 'done' : i === busy ? 'busy' : '' }));
  const label = property.round > rounds ? 'exhaustive search' : `round ${property.round} of ${rounds}`;
  return element('span', { class: 'track', role: 'img', 'aria-label': label }, ...segments);
}

/**
 * @param {string} heading
 * @param {TableChange[]} changes
 */
function changesOf(heading, changes) {
  if (changes.length === 0) return [];
  const rows = changes.map(({ text, where, entry, cause }) => {
    const place = where.slice(where.lastIndexOf('/') + 1) + (cause ? ', left out' : '');
    return element('div', { class: cause ? 'change left-out' : 'change' },
      element('pre', {}, entry || text), element('span', { class: 'faint', title: where }, place));
  });
  return [element('h2', {}, `${heading} (${rows.length})`), element('div', { class: 'changes', tabindex: '0' }, ...rows)];
}

class BoardView {
  constructor() {
    /** @type {Campaign} */
    this.campaign = { title: '', file: '', models: [], rounds: 0, seconds: 0, properties: [] };
    /** @type {Map<string, HTMLElement>} */
    this.lines = new Map();
    /** @type {TraceView|null} */
    this.trace = null;
    this.chosen = '';
    this.editor = new Editor();
    this.filter = /** @type {HTMLInputElement} */ (byId('filter'));
    this.filter.addEventListener('input', () => this.draw());
    byId('add').addEventListener('click', () => this.editor.open({}, this.campaign.models));
    byId('again').addEventListener('click', () => this.order('again', ''));
    byId('toggle').addEventListener('click', () => this.order(this.campaign.activity ? 'stop' : 'start', ''));
  }

  /** @param {string} verb @param {string} name */
  order(verb, name) {
    ask(`/api/${verb}`, { name }, {}).catch(error => showProblem(byId('problem'), error));
  }

  /** @param {Campaign} campaign */
  update(campaign) {
    this.campaign = campaign;
    this.draw();
  }

  draw() {
    this.drawHeader();
    const { table } = this.campaign;
    byId('table').hidden = !table;
    redraw(byId('table'), table || null, () => table
      ? [...changesOf('Table entries to add', table.add), ...changesOf('Table entries that can go', table.delete)] : []);
    const wanted = this.filter.value.toLowerCase();
    const shown = this.campaign.properties.filter(({ name, feature, description, verdict }) =>
      [name, feature, description, verdict === 'unknown' ? 'open' : verdict].join('\n').toLowerCase().includes(wanted));
    redraw(byId('board'), shown.map(({ name, feature }) => [name, feature]), () => this.cards(shown));
    for (const property of shown) {
      const line = /** @type {HTMLElement} */ (this.lines.get(property.name));
      line.className = `line ${property.verdict}`;
      line.title = `${property.name}: ${property.summary}`;
      line.setAttribute('aria-current', String(property.name === this.chosen));
      const { rounds } = this.campaign;
      redraw(line, [property.verdict, property.round, property.activity, property.held, rounds], () =>
        [element('span', { class: 'name' }, property.name), trackOf(property, rounds), verdictOf(property)]);
    }
    this.drawDetail();
  }

  drawHeader() {
    const { title, file, properties, activity, activity_states: states, paused, seconds } = this.campaign;
    const counts = ['violated', 'unknown', 'holds'].map(one => properties.filter(p => p.verdict === one).length);
    document.title = `${counts[0]} violated \u00b7 ${title} \u00b7 trawl`;
    byId('title').textContent = title;
    byId('add').hidden = !file;
    byId('toggle').textContent = activity ? 'Stop' : 'Start';
    const visited = states ? ` \u00b7 ${grouped(states)} states` : '';
    const rest = paused ? 'Stopped' : counts[1] > 0 ? 'Resting' : 'All decided';
    byId('activity').textContent = activity ? `${grouped(seconds)} s \u00b7 ${activity}${visited}` : rest;
    redraw(byId('tally'), counts, () => [['violated', 'violated'], ['unknown', 'open'], ['holds', 'proved']].map(
      ([style, word], i) => element('div', { class: `card ${style}` }, element('b', {}, String(counts[i])), word)));
  }

  /** @param {Property[]} properties */
  cards(properties) {
    /** @type {Map<string, HTMLElement>} */
    const cards = new Map();
    this.lines.clear();
    for (const { name, feature } of properties) {
      const card = cards.get(feature) || element('section', { class: 'card' }, element('h2', {}, feature));
      const line = button('', () => this.choose(name), { id: `line-${encodeURIComponent(name)}` });
      card.append(line);
      cards.set(feature, card);
      this.lines.set(name, line);
    }
    return cards.size > 0 ? [...cards.values()] : [element('p', { class: 'faint' }, 'No property matches.')];
  }

  /** @param {string} name nothing closes the details */
  choose(name) {
    const line = this.lines.get(name || this.chosen);
    this.chosen = name;
    this.draw();
    if (!line) return;
    line.focus();
    line.scrollIntoView({ block: 'nearest' });
  }

  drawDetail() {
    const property = this.campaign.properties.find(({ name }) => name === this.chosen);
    byId('detail').hidden = !property;
    if (property) redraw(byId('about'), property, () => this.about(property));
    const violated = property && property.verdict === 'violated' ? property : null;
    redraw(byId('trace'), violated && [violated.name, violated.steps, violated.seconds], () => {
      this.trace = null;
      if (!violated) return [];
      const waiting = element('p', { class: 'faint' }, 'Replaying the counterexample\u2026');
      ask('/api/trace', { name: violated.name }).then(trace => {
        if (!waiting.isConnected) return;
        this.trace = new TraceView(violated.name, trace);
        this.trace.mount(byId('trace'));
      }, error => showProblem(waiting, error));
      return [waiting];
    });
  }

  /** @param {Property} property */
  about(property) {
    const { name, fields, held } = property;
    const buttons = element('div', { class: 'buttons' });
    if (fields.name) buttons.append(button('Edit', () => this.editor.open(fields, this.campaign.models), { id: 'edit' }));
    if (held || property.verdict === 'unknown') {
      buttons.append(button(held ? 'Start' : 'Stop', () => this.order(held ? 'start' : 'stop', name), { id: 'hold' }));
    }
    buttons.append(button('Check again', () => this.order('again', name), { id: 'recheck' }),
      button('Close', () => this.choose(''), { id: 'close' }));
    const history = property.history.map(({ time, event }) => `${event} ${new Date(time).toLocaleString()}`);
    return [
      element('div', { class: 'heading' }, element('h2', {}, name), buttons),
      element('p', {}, property.description),
      element('pre', {}, property.statement),
      element('p', {}, verdictOf(property), property.summary),
      element('p', { id: 'history', class: 'faint' }, history.length > 0 ? `History: ${history.join(' \u00b7 ')}` : ''),
    ];
  }

  /** @param {string} key @returns {boolean} whether the key is one of the view's */
  press(key) {
    const lines = [...this.lines.values()];
    const at = lines.findIndex(line => line === document.activeElement);
    if (key === '/') {
      this.filter.focus();
    } else if (key === 'Escape') {
      this.choose('');
    } else if ((key === 'ArrowDown' || key === 'ArrowUp') && !byId('detail').contains(document.activeElement)) {
      const next = lines[Math.max(at + (key === 'ArrowDown' ? 1 : -1), 0)];
      if (next && this.chosen) next.click();
      else if (next) next.focus();
    } else {
      return this.trace !== null && this.trace.press(key);
    }
    return true;
  }
}
