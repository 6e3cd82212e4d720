import { init } from "hexnap";

await init();
