import "@fontsource-variable/inter/wght.css";
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/lists.css";
import "./styles/activity.css";
import "./styles/datasets.css";
import "./styles/grid.css";
import "./styles/plot.css";
import "./styles/sql.css";
import { render } from "preact";
import { App } from "./app.tsx";
import { learnAccess } from "./http/client.ts";
import { watchConnection } from "./http/connection.ts";

learnAccess();
watchConnection();
render(<App />, document.getElementById("app") as HTMLElement);
