"use strict";

// Swagger UI fills "Try it out" with made-up values, such as today's date and true, which would then be stored.
// A request's fields start empty instead. It asks for a request's sample with includeWriteOnly.
function emptyRequests({ fn }) {
  const sampleOf = fn.getSampleSchema;
  function getSampleSchema(schema, contentType, config, example) {
    if (!config?.includeWriteOnly) return sampleOf(schema, contentType, config, example);
    const { type, required = [] } = schema?.toJS?.() ?? schema ?? {};
    if (type === "array") return [];
    if (type !== "object") return "";
    return JSON.stringify(Object.fromEntries(required.map((name) => [name, ""])), null, 2);
  }
  return { fn: { getSampleSchema } };
}

SwaggerUIBundle({
  url: "{{ schema_url|escapejs }}",
  dom_id: "#swagger-ui",
  presets: [SwaggerUIBundle.presets.apis],
  plugins: [emptyRequests],
  ...{{ settings|safe }},
});
