import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..", "..");

/**
 * Ends the script with one line that says what to do.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`hexnap: ${message}`);
  process.exit(1);
}

/**
 * Runs a command in the repository's root, and ends the script if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {{ toStderr?: boolean }} [options] A build must not write to stdout, where `npm pack`
 * prints the tarball's name.
 */
export function run(command, args, { toStderr = false } = {}) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: ["ignore", toStderr ? 2 : 1, 2],
    shell: command === "npm" && process.platform === "win32",
  });
  if (status !== 0) {
    fail(`${[command, ...args].join(" ")} failed${error ? `: ${error.message}` : ""}`);
  }
}

/**
 * Runs a script from an installed npm package.
 * @param {string} script Its path under `node_modules`.
 * @param {string[]} args
 */
export function runTool(script, args) {
  run(process.execPath, [join(root, "node_modules", script), ...args], { toStderr: true });
}

/**
 * What a command prints, or undefined if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 * @returns {string | undefined}
 */
export function output(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}
