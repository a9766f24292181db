import { openSocket, terminalPath } from "./api";

export interface Size {
  cols: number;
  rows: number;
}

export interface StreamListener {
  /** A snapshot follows, or the stored text of a terminal that has ended. */
  start(live: boolean): void;
  size(size: Size): void;
  /** More is sent only as drawn is called. */
  display(bytes: Uint8Array, drawn: () => void): void;
  problem(message: string): void;
}

type Notice = { type: "start"; live?: boolean } | ({ type: "size" } & Size) | { type: "end" } | { type: "error"; message: string };

const retryMs = 1000;
const inputChunk = 32 << 10;

/** One terminal's connection, the other end of web/view.go. It reconnects until the terminal ends or it is closed. */
export class Stream {
  private socket!: WebSocket;
  private finished = false;
  private retry: number | undefined;

  constructor(
    private readonly id: string,
    private readonly listener: StreamListener,
  ) {
    this.connect();
  }

  /** The person's keys. Returns whether they were sent. */
  type(bytes: Uint8Array<ArrayBuffer>): boolean {
    if (!this.isOpen()) return false;
    for (let at = 0; at < bytes.length; at += inputChunk) this.socket.send(bytes.subarray(at, at + inputChunk));
    return true;
  }

  /** Input that leaves the terminal's size alone, and makes the server forget this tab's. Returns whether it was sent. */
  send(text: string): boolean {
    return this.tell({ type: "input", text });
  }

  resize(size: Size): void {
    this.tell({ type: "resize", ...size });
  }

  close(): void {
    clearTimeout(this.retry);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private isOpen(): boolean {
    return !this.finished && this.socket.readyState === WebSocket.OPEN;
  }

  private tell(message: object): boolean {
    if (this.isOpen()) this.socket.send(JSON.stringify(message));
    return this.isOpen();
  }

  private connect(): void {
    const socket = (this.socket = openSocket(terminalPath(this.id)));
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data === "string") return this.notice(JSON.parse(data) as Notice);
      this.listener.display(new Uint8Array(data), () => {
        if (socket === this.socket) this.tell({ type: "ack", bytes: data.byteLength });
      });
    };
    socket.onclose = () => {
      if (!this.finished) this.retry = setTimeout(() => this.connect(), retryMs);
    };
  }

  private notice(notice: Notice): void {
    if (notice.type === "start") this.listener.start(notice.live ?? false);
    else if (notice.type === "size") this.listener.size(notice);
    else if (notice.type === "error") this.listener.problem(notice.message);
    else this.finished = true;
  }
}
