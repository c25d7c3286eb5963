// Turns whatever a plugin returned into the one shape of an outcome.
'use strict';

const IMAGE_BYTES = 3 * 1024 * 1024;
const KNOWN_FIELDS = new Set(['success', 'output', 'error', 'images', 'exitCode', 'partial', 'retryable']);

/** @param {unknown} value @returns {string} */
function textOf(value) {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? String(part) : part));
}

/** With its cause, because all that `fetch` itself says is "fetch failed". @param {any} error */
function messageOf(error) {
  const message = typeof error?.message === 'string' ? error.message : textOf(error);
  const cause = error?.cause?.message;
  return cause && !message.includes(cause) ? `${message}: ${cause}` : message;
}

/** @param {string} error */
function failure(error) {
  return { success: false, output: '', error: error || 'The tool failed without saying why.' };
}

/** The output of a success that has no `output`. @param {any} result @returns {string} */
function impliedOutput(result) {
  const texts = Array.isArray(result.content) ? result.content.filter((part) => typeof part?.text === 'string') : [];
  if (texts.length > 0) return texts.map((part) => part.text).join('\n');
  const extra = Object.entries(result).filter(([key, value]) => !KNOWN_FIELDS.has(key) && value !== undefined);
  if (extra.length === 0) return '';
  return textOf(extra.length === 1 && typeof extra[0][1] !== 'object' ? extra[0][1] : Object.fromEntries(extra));
}

/** @param {any} result */
function toOutcome(result) {
  if (result === null || result === undefined) return failure('The tool returned no result.');
  if (typeof result !== 'object' || Array.isArray(result)) {
    return { success: true, output: textOf(result), error: null };
  }
  const success = Boolean(result.success ?? !result.error);
  const error = result.error ? messageOf(result.error) : '';
  const lines = [success ? textOf(result.output ?? impliedOutput(result)) : textOf(result.output)];
  const images = [];
  for (const image of Array.isArray(result.images) ? result.images : []) {
    if (typeof image?.data !== 'string' || typeof image.mediaType !== 'string') {
      lines.push('[An image was left out: it needs mediaType, and data as base64 text.]');
    } else if (Buffer.byteLength(image.data, 'base64') > IMAGE_BYTES) {
      lines.push('[An image was left out: it is over the limit of 3 MiB.]');
    } else {
      images.push({ media_type: image.mediaType, data: image.data });
    }
  }
  return {
    success,
    output: lines.filter(Boolean).join('\n'),
    error: success ? error || null : failure(error).error,
    images,
    exit_code: Number.isInteger(result.exitCode) ? result.exitCode | 0 : undefined,
  };
}

module.exports = { failure, messageOf, toOutcome };
