// npm's oidc-provider on loopback. Arguments: its port, the one redirect address, and a JSON file of each person's claims.

const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

const [port, redirectUri, peopleFile] = process.argv.slice(2);
const SIGN_IN_PAGE = `<!doctype html><title>Hospital</title><link rel="icon" href="data:,">
<form method="post"><label>Hospital username <input name="login"></label><button>Continue</button></form>`;

import(require.resolve("oidc-provider")).then(({ default: Provider }) => {
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [
      {
        client_id: "cobbtrack",
        client_secret: "the client's secret",
        redirect_uris: [redirectUri],
        token_endpoint_auth_method: "client_secret_post",
      },
    ],
    pkce: { required: () => true },
    claims: { profile: ["name", "preferred_username", "groups"], email: ["email", "email_verified"] },
    features: { devInteractions: { enabled: false } }, // its own pages load fonts from the internet
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync(peopleFile))[sub] }) }),
    async loadExistingGrant({ oidc }) {
      const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
      grant.addOIDCScope("openid profile email");
      await grant.save();
      return grant;
    },
  });
  const protocol = provider.callback();

  createServer(async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return protocol(request, response);
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(SIGN_IN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("login");
    await provider.interactionFinished(request, response, accountId ? { login: { accountId } } : { error: "access_denied" });
  }).listen(port, "127.0.0.1");
});
