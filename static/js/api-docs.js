// Renders the API reference. `validatorUrl: null` stops Swagger UI from sending the schema to an external validator.
const container = document.getElementById("reference");
SwaggerUIBundle({ domNode: container, url: container.dataset.schemaUrl, validatorUrl: null, syntaxHighlight: false });
