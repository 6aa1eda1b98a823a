// A search kernel, as webassembly.py compiles it. It has a memory of its own:
//
//     constants | stack, growing down | transposition table | meter | request

const WORD_BYTES = 8;
const PAGE_BYTES = 1 << 16;
const TABLE_START = 2 << 20;

export class Kernel {
  constructor(code, tableWords) {
    this.tableWords = tableWords;
    this.tableEnd = TABLE_START + WORD_BYTES * tableWords;
    this.memory = new WebAssembly.Memory({ initial: Math.ceil(this.tableEnd / PAGE_BYTES) });
    const module = new WebAssembly.Module(code);
    const env = {
      __linear_memory: this.memory,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, TABLE_START),
      __indirect_function_table: new WebAssembly.Table({ element: "anyfunc", initial: 0 }),
    };
    for (const { name } of WebAssembly.Module.imports(module)) {
      env[name] ??= () => {
        throw new Error(`a kernel called ${name}`);
      };
    }
    this.entry = new WebAssembly.Instance(module, { env }).exports.c3_entry;
  }

  /** The request and the meter are Python's arrays. They are copied in, and back out. */
  run(...arrays) {
    const buffers = arrays.map((array) => array.getBuffer("u8"));
    const [request, meter] = buffers.map(({ data }) => data);
    const [meterStart, requestStart] = [this.tableEnd, this.tableEnd + meter.length];
    const shortfall = requestStart + request.length - this.memory.buffer.byteLength;
    if (shortfall > 0) this.memory.grow(Math.ceil(shortfall / PAGE_BYTES));
    const bytes = new Uint8Array(this.memory.buffer);
    bytes.set(meter, meterStart);
    bytes.set(request, requestStart);
    const [requestWords, meterWords] = [request.length / WORD_BYTES, meter.length / WORD_BYTES];
    const words = [requestStart, requestWords, TABLE_START, this.tableWords, meterStart, meterWords];
    const result = this.entry(...words.map(BigInt));
    meter.set(bytes.subarray(meterStart, requestStart));
    request.set(bytes.subarray(requestStart, requestStart + request.length));
    for (const buffer of buffers) buffer.release();
    return Number(result);
  }

  forget() {
    new Uint8Array(this.memory.buffer).fill(0, TABLE_START, this.tableEnd);
  }
}
