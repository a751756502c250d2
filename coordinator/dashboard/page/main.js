'use strict';
// Switches between the two views, and keeps the shown one up to date.

const POLL_MILLISECONDS = 400;
/** A poll of many properties or runs is followed by a longer pause, so that watching takes little from the searches. */
const PAUSE_PER_WORK = 8;
const LONGEST_PAUSE_MILLISECONDS = 5000;
const boardView = new BoardView();
const runsView = new RunsView();

/** @param {boolean} runs */
function showRuns(runs) {
  byId('runs').hidden = !runs;
  byId('campaign').hidden = byId('controls').hidden = runs;
  byId('show-runs').setAttribute('aria-pressed', String(runs));
  byId('show-campaign').setAttribute('aria-pressed', String(!runs));
}

async function poll() {
  const start = performance.now();
  try {
    /** @type {Campaign|null} */
    const campaign = await ask('/api/campaign');
    byId('show-campaign').hidden = !campaign;
    if (campaign) boardView.update(campaign);
    else showRuns(true);
    if (!byId('runs').hidden) await runsView.refresh();
    showProblem(byId('problem'), campaign && campaign.error);
  } catch (error) {
    const gone = 'The server does not answer. If it was started again, open its new address.';
    showProblem(byId('problem'), error instanceof TypeError ? gone : error);
  }
  const pause = Math.max(POLL_MILLISECONDS, PAUSE_PER_WORK * (performance.now() - start));
  setTimeout(poll, Math.min(pause, LONGEST_PAUSE_MILLISECONDS));
}

byId('show-runs').addEventListener('click', () => showRuns(true));
byId('show-campaign').addEventListener('click', () => showRuns(false));
document.addEventListener('keydown', event => {
  const typing = event.target instanceof HTMLInputElement && !['ArrowDown', 'Escape'].includes(event.key);
  const elsewhere = boardView.editor.dialog.open || byId('campaign').hidden;
  if (typing || elsewhere || event.altKey || event.ctrlKey || event.metaKey) return;
  if (boardView.press(event.key)) event.preventDefault();
});
poll();
