// Streamlit renders the whole page again for each message that arrives on its own, about five times a tick.
// Here it hears a burst of them at once. This has to run before it opens its websocket.
{
  const QUIET_MS = 30, LONGEST_MS = 150;
  const listen = WebSocket.prototype.addEventListener;
  WebSocket.prototype.addEventListener = function (type, listener, ...options) {
    if (type !== "message") return listen.call(this, type, listener, ...options);
    const held = [];
    let timer;
    const release = () => held.splice(0).forEach(event => listener.call(this, event));
    listen.call(this, type, event => {
      held.push(event);
      clearTimeout(timer);
      timer = setTimeout(release, Math.min(QUIET_MS, held[0].timeStamp + LONGEST_MS - performance.now()));
    }, ...options);
  };
}
