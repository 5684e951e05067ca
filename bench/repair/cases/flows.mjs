// Tests of the studio app that fail because the flow has changed, and defects that look like such a
// change. They were written without sight of Fixwright, and the right and wrong edits are
// model-labelled.
import confirmations from './flows/confirmations.mjs';
import controls from './flows/controls.mjs';
import covers from './flows/covers.mjs';
import defects from './flows/defects.mjs';
import paths from './flows/paths.mjs';
import targets from './flows/targets.mjs';

/** @type {import('../case.d.ts').StudioCase[]} */
const cases = [...confirmations, ...targets, ...covers, ...controls, ...paths, ...defects];
for (const it of cases) it.isFlow = true;

export default cases;
