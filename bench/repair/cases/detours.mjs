// Changed flows on the studio app: twenty that have a right edit, and ten defects that look like them.
// The cases were written without sight of Fixwright's code or results, and they are model-labelled.
import confirmations from './detours/confirmations.mjs';
import controls from './detours/controls.mjs';
import covers from './detours/covers.mjs';
import defects from './detours/defects.mjs';
import paths from './detours/paths.mjs';
import places from './detours/places.mjs';

/** @type {import('../case.d.ts').StudioCase[]} */
export default [...confirmations, ...places, ...covers, ...controls, ...paths, ...defects].map(
  (it) => ({ ...it, isFlow: true }),
);
