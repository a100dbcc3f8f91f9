// The document shows categories and ranges only to a key, so each new key draws the page afresh.

function show(key) {
  const following = (keyOf) => (action) => (payload) => {
    if (keyOf(payload) !== key) setTimeout(show, 0, keyOf(payload));
    return action(payload);
  };
  const wrapActions = {
    authorize: following((payload) => payload.key.value),
    logout: following(() => null),
  };
  const domNode = document.createElement("div");
  document.querySelector("main").replaceChildren(domNode);
  const page = SwaggerUIBundle({
    url: new URL("openapi.json", location).href,
    domNode,
    plugins: [() => ({ statePlugins: { auth: { wrapActions } } })],
    requestInterceptor(request) {
      if (request.loadSpec && key) request.headers.Authorization = `Bearer ${key}`;
      return request;
    },
    onComplete: () => key && page.preauthorizeApiKey("key", key),
    deepLinking: true,
    tryItOutEnabled: true,
    validatorUrl: null, // by default the page sends the document's address to an online validator
  });
}

show(null);
