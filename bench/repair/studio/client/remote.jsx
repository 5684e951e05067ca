// What a screen needs to load a part of itself later. Only patches import it.
import { useEffect, useState } from 'react';
import { Typography } from '@mui/material';
import { read } from './api.js';

/** Returns the answer for `path`, and nothing until it has come or while there is no path. */
export function useRemote(path) {
  const [answer, setAnswer] = useState();
  useEffect(() => {
    let isCurrent = true;
    if (path)
      read(path)
        .then((value) => isCurrent && setAnswer({ path, value }))
        .catch(console.error);
    return () => {
      isCurrent = false;
    };
  }, [path]);
  return answer && answer.path === path ? answer.value : undefined;
}

/** Follows `value` once it has stayed the same for a while. */
export function useDebounced(value, ms) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** Returns whether any promise that was given to `track` is still open, and `track`. */
export function usePending() {
  const [count, setCount] = useState(0);
  function track(promise) {
    setCount((it) => it + 1);
    return promise.finally(() => setCount((it) => it - 1));
  }
  return [count > 0, track];
}

export function loadScript(src) {
  document.head.append(Object.assign(document.createElement('script'), { src }));
}

export const Busy = ({ children }) => (
  <Typography role="status" className="loading" variant="body2">
    {children}
  </Typography>
);
