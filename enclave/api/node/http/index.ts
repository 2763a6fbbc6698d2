import { message as messagesByStatus } from "statuses";
import { withLazy } from "../define.js";
import { Agent } from "./agent.js";
import { ClientRequest } from "./client-request.js";
import { clientFor } from "./client.js";
import { IncomingMessage } from "./incoming-message.js";
import { OutgoingMessage, validateHeaderName, validateHeaderValue } from "./outgoing-message.js";
import { ServerResponse } from "./server-response.js";

const methods = `ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE
  NOTIFY OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK
  UNLOCK UNSUBSCRIBE`;

export default withLazy(
  {
    ...clientFor(new Agent({ keepAlive: true })),
    Agent,
    METHODS: methods.split(/\s+/),
    maxHeaderSize: 65_536,
  },
  {
    STATUS_CODES: () => ({ ...messagesByStatus }),
    ClientRequest: () => ClientRequest,
    IncomingMessage: () => IncomingMessage,
    OutgoingMessage: () => OutgoingMessage,
    ServerResponse: () => ServerResponse,
    validateHeaderName: () => validateHeaderName,
    validateHeaderValue: () => validateHeaderValue,
  },
);
