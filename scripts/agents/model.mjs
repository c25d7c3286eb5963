// A scripted model that speaks the four APIs that the agents use, and keeps what they tell it:
// their requests before any call, and the calls' results.
//
// It makes the scripted calls in turn, one for each result that the conversation already holds, then says "done".

import { createServer } from "node:http";

const usage = { input_tokens: 1, output_tokens: 1 };
const typed = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
const plain = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);

const dialects = [
  {
    path: /\/v1\/messages(\?|$)/,
    tools: (request) => request.tools ?? [],
    results: (request) =>
      request.messages.flatMap((message) => message.content).filter((part) => part.type === "tool_result"),
    reply: (call) =>
      typed([
        {
          type: "message_start",
          message: {
            id: `msg_${call?.id}`,
            type: "message",
            role: "assistant",
            model: "mock",
            content: [],
            usage,
          },
        },
        {
          type: "content_block_start",
          index: 0,
          content_block: call
            ? { type: "tool_use", id: call.id, name: call.name, input: {} }
            : { type: "text", text: "" },
        },
        {
          type: "content_block_delta",
          index: 0,
          delta: call
            ? { type: "input_json_delta", partial_json: call.json }
            : { type: "text_delta", text: "done" },
        },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ]),
  },
  {
    path: /\/v1\/responses/,
    tools: (request) =>
      (request.tools ?? []).flatMap(
        (tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool,
      ),
    results: (request) => request.input.filter((item) => item.type === "function_call_output"),
    reply: (call) =>
      typed([
        { type: "response.created", response: { id: "response" } },
        {
          type: "response.output_item.done",
          item: call
            ? {
                type: "function_call",
                call_id: call.id,
                name: call.name,
                namespace: call.namespace,
                arguments: call.json,
              }
            : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] },
        },
        { type: "response.completed", response: { id: "response", usage: { ...usage, total_tokens: 2 } } },
      ]),
  },
  {
    path: /:streamGenerateContent/,
    tools: (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
    results: (request) =>
      request.contents.flatMap((turn) => turn.parts).filter((part) => part.functionResponse),
    reply: (call) => {
      const part = call ? { functionCall: { name: call.name, args: call.args } } : { text: "done" };
      return plain([{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]);
    },
  },
  {
    path: /\/v1\/chat\/completions/,
    tools: (request) => (request.tools ?? []).map((tool) => tool.function ?? {}),
    results: (request) => request.messages.filter((message) => message.role === "tool"),
    reply: (call) => {
      const calls = call && [
        { index: 0, id: call.id, type: "function", function: { name: call.name, arguments: call.json } },
      ];
      const chunk = (choice) => ({
        id: "chat",
        object: "chat.completion.chunk",
        model: "mock",
        choices: [{ index: 0, ...choice }],
      });
      return [
        ...plain([
          chunk({
            delta: call ? { role: "assistant", tool_calls: calls } : { role: "assistant", content: "done" },
          }),
          chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }),
        ]),
        "data: [DONE]\n\n",
      ];
    },
  },
];

/** `script` is a list of `{tool, args}`; a tool is known by the end of the name that the agent gives it. */
export async function startModel(script) {
  const seen = { requests: [], results: [] };
  const server = createServer(async (incoming, response) => {
    const body = Buffer.concat(await Array.fromAsync(incoming)).toString();
    const dialect = dialects.find(({ path }) => path.test(incoming.url));
    if (!dialect || incoming.method !== "POST") return response.writeHead(404).end("{}");
    const request = JSON.parse(body);
    const results = dialect.results(request).map((result) => JSON.stringify(result));
    if (results.length === 0) seen.requests.push(body);
    if (results.length > seen.results.length) seen.results = results;

    const step = script[results.length];
    const tool = step && dialect.tools(request).find(({ name }) => name?.endsWith(step.tool));
    const call = tool && {
      ...tool,
      id: `call_${results.length}`,
      args: step.args,
      json: JSON.stringify(step.args),
    };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(dialect.reply(call).join(""));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close };
}
