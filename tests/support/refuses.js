import assert from "node:assert/strict";

import { HexnapError } from "hexnap";

/** Asserts that a call throws a HexnapError with this code and a message that matches. */
export function refuses(call, code, message) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof HexnapError, `not a HexnapError: ${error}`);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}
