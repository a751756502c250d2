'use strict';
// Switches between the two views, and keeps the shown one up to date.

const POLL_MILLISECONDS = 400;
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
  setTimeout(poll, POLL_MILLISECONDS);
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
