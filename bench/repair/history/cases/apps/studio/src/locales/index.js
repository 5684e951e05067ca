import de from './de.json';
import en from './en.json';
import he from './he.json';
import ja from './ja.json';

export const texts = { ...en, ...{ de, he, ja }[navigator.language.slice(0, 2)] };
