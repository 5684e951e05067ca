// Everything that the app sends: REST, GraphQL and its own analytics.
async function send(method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}.`);
  return response.json();
}

export const read = (path) => send('GET', `/api/${path}?_=${Date.now()}`);

export const write = (method, path, fields) =>
  send(method, `/api/${path}`, { ...fields, requestId: crypto.randomUUID() });

export async function query(field, selection) {
  const operationName = `All${field[0].toUpperCase()}${field.slice(1)}`;
  const document = `query ${operationName} { ${field} { ${selection} } }`;
  return (await send('POST', '/graphql', { operationName, query: document })).data[field];
}

export async function mutate(field, input) {
  const operationName = field[0].toUpperCase() + field.slice(1);
  await send('POST', '/graphql', {
    operationName,
    query: `mutation ${operationName}($input: ${operationName}Input!) { ${field}(input: $input) { id } }`,
    variables: { input: { ...input, clientMutationId: crypto.randomUUID() } },
  });
}

export function reportClick({ target }) {
  const control = target.closest(
    'a, button, label, [role=option], [role=menuitem], [role=button], [role=combobox]',
  );
  if (!control) return;
  const label = control.getAttribute('aria-label') ?? control.textContent;
  send('POST', '/api/usage', {
    kind: 'click',
    label,
    screen: location.pathname,
    at: Date.now(),
  }).catch(() => {});
}
