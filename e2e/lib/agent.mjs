// An MCP client in a process of its own, so that a test can kill it. It makes the calls that it is sent.
import { connect } from "./mcp.mjs";

const client = await connect(JSON.parse(process.argv[2]));
process.on("message", ({ name, args }) =>
  client.call(name, args).then(
    (result) => process.send({ result }),
    (error) => process.send({ error: error.message }),
  ),
);
process.on("disconnect", () => client.close());
process.send({ result: client.pid });
