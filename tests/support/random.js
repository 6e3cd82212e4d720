export { seeded } from "../../www/src/experiments/mission/random.js";
