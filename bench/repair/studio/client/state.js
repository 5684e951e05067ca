// The hooks and helpers that the screens share.
import { createContext, useContext, useEffect, useState } from 'react';
import { texts } from 'release';

export const t = (key, value) => texts[key].replace('{}', value);

export const money = (amount) => `€${amount.toLocaleString('en')}`;

export const ToastContext = createContext();

export function navigate(path) {
  history.pushState(null, '', path);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function usePath() {
  const [path, setPath] = useState(location.pathname);
  useEffect(() => {
    const update = () => setPath(location.pathname);
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return path;
}

/** A state that is kept in localStorage. */
export function useStored(key, initial) {
  const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(key)) ?? initial);
  function store(next) {
    localStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  }
  return [value, store];
}

/** Loads a screen's data. `commit` awaits a change, loads the data again and shows a toast. */
export function useData(load) {
  const [data, setData] = useState();
  const toast = useContext(ToastContext);
  useEffect(() => void load().then(setData), []);
  async function commit(change, message = t('saved')) {
    try {
      await change;
      setData(await load());
      toast({ severity: 'success', message });
    } catch {
      toast({ severity: 'error', message: t('failed') });
    }
  }
  return [data, commit];
}

/** Returns a form's values, and a function that gives the props of one of its fields. */
export function useForm(initial) {
  const [values, setValues] = useState(initial);
  const field = (name) => ({
    name,
    value: values[name] ?? '',
    onChange: (event) => setValues({ ...values, [name]: event.target.value }),
  });
  return [values, field, setValues];
}
