export { connect as default } from "./bridge.js";
