import { currentScope, enterScope } from "../../core/scope.js";
import { Timer } from "../../core/timers.js";
import { DOMException } from "../dom-exception.js";
import { type EventHandler, HandlerSlot } from "../events/event-handler.js";
import { EventTarget, fireEvent } from "../events/event-target.js";
import { isIterable } from "../http/convert.js";
import { cloneWithTransfer, type Transfer, transferSelf } from "../structured-clone.js";
import { defineInterface, expectArguments, expectInternal, internal, toDictionary, toSequence } from "../webidl.js";
import { MessageEvent } from "./message-event.js";

/** One end of a channel. It outlives a port that is transferred. */
interface End {
  peer?: End;
  /** Set once its port has started. */
  receiver?: MessagePort;
  inbox: MessageEvent[];
}

export class MessagePort extends EventTarget {
  #end: End | undefined;
  readonly #onmessage = new HandlerSlot(this, "message");
  readonly #onmessageerror = new HandlerSlot(this, "messageerror");

  constructor(key: unknown = undefined, end?: End) {
    expectInternal(key);
    super();
    this.#end = end;
  }

  postMessage(message: unknown, options: Iterable<object> | { transfer?: Iterable<object> } | null = null): void {
    expectArguments(arguments.length, 1);
    const transferList = toSequence(isIterable(options) ? options : (toDictionary(options).transfer ?? []));
    if (transferList.includes(this)) throw new DOMException("A port cannot be sent through itself", "DataCloneError");
    const { copy, successors } = cloneWithTransfer(message, transferList);
    const peer = this.#end?.peer;
    if (!peer) return;
    peer.inbox.push(new MessageEvent("message", { data: copy, ports: successors as MessagePort[] }));
    if (peer.receiver) deliverOneLater(peer);
  }

  start(): void {
    const end = this.#end;
    if (!end || end.receiver) return;
    end.receiver = this;
    end.inbox.forEach(() => deliverOneLater(end));
  }

  close(): void {
    const end = this.#end;
    if (end?.peer) end.peer.peer = undefined;
    if (end) end.receiver = undefined;
    this.#end = undefined;
  }

  get onmessage(): EventHandler {
    return this.#onmessage.handler;
  }

  set onmessage(handler: EventHandler) {
    this.#onmessage.handler = handler;
    this.start();
  }

  get onmessageerror(): EventHandler {
    return this.#onmessageerror.handler;
  }

  set onmessageerror(handler: EventHandler) {
    this.#onmessageerror.handler = handler;
  }

  // Node's packages call these. No port keeps an instance alive.
  ref(): void {}
  unref(): void {}

  [transferSelf](): Transfer | undefined {
    const end = this.#end;
    return end && { successor: new MessagePort(internal, end), commit: () => (this.#end = end.receiver = undefined) };
  }
}
defineInterface(MessagePort);

export class MessageChannel {
  readonly #ports: [MessagePort, MessagePort];

  constructor() {
    const first: End = { inbox: [] };
    first.peer = { inbox: [], peer: first };
    this.#ports = [new MessagePort(internal, first), new MessagePort(internal, first.peer)];
  }

  get port1(): MessagePort {
    return this.#ports[0];
  }

  get port2(): MessagePort {
    return this.#ports[1];
  }
}
defineInterface(MessageChannel);

function deliverOneLater(end: End): void {
  const scope = currentScope();
  const deliver = () => {
    enterScope(scope);
    if (end.receiver && end.inbox.length > 0) fireEvent(end.receiver, end.inbox.shift() as MessageEvent);
  };
  // A channel may serve many calls, so the timer must not end with the one that happened to post.
  enterScope(undefined);
  new Timer(deliver, [], 0);
  enterScope(scope);
}
