// A scripted OpenAI-compatible server on the loopback address. A reply is a function of the response.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Gives `replies` in turn, the last one again and again, and keeps the bodies of the requests. */
export async function scriptedModel(test, replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: [{ id: "scripted" }] }));
    const number = requests.push(await json(request));
    replies[Math.min(number, replies.length) - 1](response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

const event = (delta, finish_reason) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

/** Sends these words and then falls silent. */
export const starts = (content) => (response) => response.write(event({ content }));

export const says = (content) => (response) => response.end(event({ content }, "stop"));

export const calls = (name, args) => (response) => {
  const call = { index: 0, id: "call", function: { name, arguments: JSON.stringify(args) } };
  response.end(event({ tool_calls: [call] }, "tool_calls"));
};
