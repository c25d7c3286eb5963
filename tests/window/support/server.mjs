// A loopback server that lasts as long as a test, and remembers what was asked of it.

import { once } from "node:events";
import { createServer } from "node:http";

export async function serve(test, answer = "hello from the server") {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}
