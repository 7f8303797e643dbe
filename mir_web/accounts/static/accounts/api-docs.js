// The browsable API. Requests tried here go with the session, and so need its CSRF token.

const domNode = document.getElementById("endpoints");

window.SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  // Its default would send the schema's address to a validator on the internet.
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = domNode.dataset.csrf;
    return request;
  },
});
