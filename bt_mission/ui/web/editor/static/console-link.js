// The console's way to the editor. Only a console that has one loads this.
import { $, html } from "../dom.js";

const link = html("a", { id: "to-editor", href: "edit/" }, "Edit");
$("views").after(link);
