// These functions run in the browser. Playwright sends each as text, so none may use anything
// outside itself.
'use strict';

/**
 * Reports each WebSocket and each frame that the page sends. In a gated run a frame is sent only
 * when the report is answered with true.
 * @param {{ binding: string, isGated: boolean }} settings
 */
function watchSockets({ binding, isGated }) {
  const page = /** @type {any} */ (globalThis);
  const { Blob, btoa, TextEncoder } = page;
  const OPEN = 1;
  /** @param {object} message */
  const report = async (message) => page[binding](message);
  /** @param {object} message */
  const tell = (message) => void report(message).catch(() => {});
  /** The last step that waits on each socket. Frames and `close` keep their order. */
  const queues = new WeakMap();
  /** The real sockets behind those of `routeWebSocket`, whose frames have been reported already. */
  const behindMocks = new WeakSet();

  /**
   * @param {object} socket
   * @param {() => unknown} step
   */
  function enqueue(socket, step) {
    const earlier = queues.get(socket) ?? Promise.resolve();
    const done = earlier.then(step).catch(() => {});
    queues.set(socket, done);
  }

  /**
   * The page may reuse its buffer as soon as `send` returns.
   * @param {any} data
   */
  function copyOf(data) {
    if (ArrayBuffer.isView(data)) {
      return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    }
    const kind = Object.prototype.toString.call(data);
    if (kind === '[object ArrayBuffer]') return new Uint8Array(data).slice();
    return data instanceof Blob || kind === '[object Blob]' ? data : String(data);
  }

  /**
   * @param {string} url
   * @param {any} frame
   */
  async function reportFrame(url, frame) {
    let bytes = typeof frame === 'string' ? new TextEncoder().encode(frame) : frame;
    if (!ArrayBuffer.isView(bytes)) bytes = new Uint8Array(await frame.arrayBuffer());
    let text = '';
    for (const byte of /** @type {Uint8Array} */ (bytes)) text += String.fromCharCode(byte);
    return report({ kind: 'frame', url, body: btoa(text) });
  }

  /** @param {any} prototype */
  function holdFrames(prototype) {
    const { send, close } = prototype;
    prototype.send = function (/** @type {any[]} */ ...args) {
      if (this.readyState !== OPEN || args.length === 0 || behindMocks.has(this)) {
        return send.apply(this, args);
      }
      const frame = copyOf(args[0]);
      const isReleased = reportFrame(this.url, frame).catch(() => false);
      if (!isGated) return send.apply(this, args);
      enqueue(this, async () => (await isReleased) && send.call(this, frame));
    };
    if (!isGated) return;
    prototype.close = function (/** @type {any[]} */ ...args) {
      if (!queues.has(this)) return close.apply(this, args);
      enqueue(this, () => close.apply(this, args));
    };
  }

  /**
   * `routeWebSocket` replaces the class by a mock, whose frames may never reach a real socket.
   * @param {any} prototype
   */
  function holdMockedFrames(prototype) {
    holdFrames(prototype);
    const connect = prototype._apiConnect;
    prototype._apiConnect = function () {
      connect.call(this);
      behindMocks.add(this._ws);
    };
  }

  /**
   * @param {string} name a global class
   * @param {(made: any) => void} listener
   */
  function onConstruct(name, listener) {
    if (!page[name]) return;
    page[name] = new Proxy(page[name], {
      construct(target, args, newTarget) {
        const made = Reflect.construct(target, args, newTarget);
        listener(made);
        return made;
      },
    });
    page[name].prototype.constructor = page[name];
  }

  for (const name of ['RTCPeerConnection', 'WebTransport', 'WebSocketStream']) {
    onConstruct(name, () => tell({ kind: 'directConnection' }));
  }
  onConstruct('WebSocket', (socket) => tell({ kind: 'socket', url: socket.url }));
  holdFrames(page.WebSocket.prototype);

  let current = page.WebSocket;
  let isMocked = false;
  Object.defineProperty(page, 'WebSocket', {
    configurable: true,
    get: () => current,
    set(replacement) {
      current = replacement;
      if (isMocked || !replacement?.prototype?._apiConnect) return;
      isMocked = true;
      holdMockedFrames(replacement.prototype);
    },
  });
}

/** Returns the page's storage as pairs of key and value. */
function readStorage() {
  try {
    return Object.entries({ localStorage, sessionStorage }).flatMap(([area, storage]) =>
      Object.entries(storage).map(([key, value]) => [`${area}:${key}`, value]),
    );
  } catch {
    // A page without an origin has no storage.
    return [];
  }
}

/**
 * Returns whether the document is new or has changed since the last call, or an animation is on its
 * way to its end. It uses no timer, since the test may have stopped the page's clock.
 */
function isChanging() {
  const key = Symbol.for('fixwright.changes');
  const holder = /** @type {any} */ (document);
  if (!holder[key]) {
    holder[key] = { hasChanged: true };
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver(() => (holder[key].hasChanged = true)).observe(document, everything);
  }
  const { hasChanged } = holder[key];
  holder[key].hasChanged = false;
  const running = document.getAnimations().filter((it) => it.playState === 'running');
  return (
    hasChanged || running.some((it) => Number.isFinite(it.effect?.getComputedTiming().endTime))
  );
}

module.exports = { isChanging, readStorage, watchSockets };
