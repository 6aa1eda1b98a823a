// The files of a site, each given as {url, size}. An address holds a digest, so no cache goes stale.

export class DownloadError extends Error {
  constructor(cause) {
    super(`A download failed (${cause}).`);
  }
}

const NO_CONNECTION = "the connection was lost";

export class Downloads {
  constructor(base) {
    Object.assign(this, { base, ready: new Map(), underWay: new Map() });
  }

  /** An object of files, as an object of their bytes. `onProgress` gets {bytes, total}. */
  async fetchAll(files, onProgress) {
    const total = Object.values(files).reduce((sum, { size }) => sum + size, 0);
    let bytes = 0;
    const onBytes = (more) => onProgress({ bytes: (bytes += more), total });
    const one = async ([name, file]) => [name, await this.read(file, onBytes)];
    return Object.fromEntries(await Promise.all(Object.entries(files).map(one)));
  }

  /** Make a file `ready`. Those who want the same one share a download. */
  fetch(file) {
    if (!this.underWay.has(file.url)) {
      const download = this.read(file).then((bytes) => this.ready.set(file.url, bytes));
      this.underWay.set(file.url, download);
      download.catch(() => this.underWay.delete(file.url));
    }
    return this.underWay.get(file.url);
  }

  /** The bytes, or else the reason as text. It blocks the worker. */
  fetchNow(file) {
    if (this.ready.has(file.url)) return this.ready.get(file.url);
    const request = new XMLHttpRequest();
    request.open("GET", new URL(file.url, this.base), false);
    request.responseType = "arraybuffer";
    try {
      request.send();
      this.ready.set(file.url, checked(file, request.status, new Uint8Array(request.response)));
      return this.ready.get(file.url);
    } catch (error) {
      return asDownloadError(error).message;
    }
  }

  async read(file, onBytes = () => {}) {
    try {
      const response = await fetch(new URL(file.url, this.base));
      const [reader, chunks] = [response.body.getReader(), []];
      for (let chunk; !(chunk = await reader.read()).done; onBytes(chunk.value.length)) chunks.push(chunk.value);
      return checked(file, response.status, new Uint8Array(await new Blob(chunks).arrayBuffer()));
    } catch (error) {
      throw asDownloadError(error);
    }
  }
}

const asDownloadError = (error) => (error instanceof DownloadError ? error : new DownloadError(NO_CONNECTION));

function checked({ size }, status, bytes) {
  if (status === 404) throw new DownloadError("a file is missing; if the site has changed, reload the page");
  if (status !== 200) throw new DownloadError(`the host answered with status ${status}`);
  if (bytes.length !== size) throw new DownloadError("a file did not come whole");
  return bytes;
}
