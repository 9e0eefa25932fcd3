import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/figures.css";
import { render } from "preact";
import { App } from "./app.js";

render(<App />, document.body.appendChild(document.createElement("div")));
