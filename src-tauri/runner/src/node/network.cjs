// Sends every TCP and TLS socket of Node through Capdeck's proxy, which Node would ignore by itself.
// This is a convenience, not a guard: code that goes around it finds no other way out.
'use strict';
const { writeSync } = require('node:fs');
const net = require('node:net');

/** @type {() => number | undefined} */
let currentCall = () => undefined;
exports.attributeTo = (source) => (currentCall = source);

/**
 * Has the proxy connect and hold the connection under a ticket, for as long as `socket` lives.
 * @param {URL} proxy @param {string} head @param {net.Socket} socket @param {Function} connect
 * @returns {Promise<string>}
 */
function reserve(proxy, head, socket, connect) {
  return new Promise((resolve, reject) => {
    const control = connect.call(new net.Socket(), Number(proxy.port), proxy.hostname);
    let answer = '';
    socket.once('close', () => control.destroy());
    control.setEncoding('utf8').on('error', reject);
    control.on('data', (chunk) => {
      const ticket = /^Capdeck-Ticket: (\d+)\r\n/m.exec((answer += chunk))?.[1];
      if (ticket) resolve(ticket);
    });
    control.on('end', () => {
      const error = new Error(answer.split('\r\n\r\n')[1]?.trim() || "Capdeck's proxy closed the connection.");
      reject(Object.assign(error, { code: answer.startsWith('HTTP/1.1 403') ? 'EACCES' : 'ECONNREFUSED' }));
    });
    control.write(`${head}Capdeck-Hold: 1\r\nCapdeck-Call: ${currentCall() ?? ''}\r\n\r\n`);
  });
}

/** @param {URL} proxy */
function route(proxy) {
  const { connect } = net.Socket.prototype;
  const credentials = proxy.password && btoa(`${proxy.username}:${proxy.password}`);
  const authorization = credentials && `Proxy-Authorization: Basic ${credentials}\r\n`;

  // Libraries such as axios would send https to the proxy unencrypted. Child processes do not see this.
  const direct = { value: '*', writable: true };
  Object.setPrototypeOf(process.env, Object.create(Object.prototype, { no_proxy: direct, NO_PROXY: direct }));

  net.Socket.prototype.connect = function (...args) {
    const [options, onConnect] = Array.isArray(args[0]) ? args[0] : net._normalizeArgs(args);
    const host = options.host || 'localhost';
    if (options.path || (host === proxy.hostname && String(options.port) === proxy.port)) {
      return connect.apply(this, args);
    }
    const target = `${host.includes(':') ? `[${host}]` : encodeURI(host)}:${Number(options.port)}`;
    const head = `CONNECT ${target} HTTP/1.1\r\n${authorization}`;
    // The ticket goes straight to the descriptor and gets no answer, so TLS on top never notices.
    const lookup = (_host, _options, found) =>
      reserve(proxy, head, this, connect).then((ticket) => {
        this.prependOnceListener('connect', () => writeSync(this._handle.fd, `${head}Capdeck-Ticket: ${ticket}\r\n\r\n`));
        found(null, proxy.hostname, 4);
      }, found);
    const name = /^[\d.]+$|:/.test(host) ? 'proxy' : host;
    const detour = { host: name, port: Number(proxy.port), family: 4, autoSelectFamily: false, lookup };
    return connect.call(this, { ...options, ...detour, localAddress: undefined, localPort: undefined }, onConnect);
  };
}

if (process.env.CAPDECK_PROXY) route(new URL(process.env.CAPDECK_PROXY));
