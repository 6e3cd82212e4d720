// The pages write shares as the package's reports do, so that a rare miss never shows as "0.0%".

export { percent } from "../../../pkg/src/cli/report/format.js";
