// Read [[latex, isDisplay], ...] as JSON and print the HTML of each. The argument is KaTeX's path.
const katex = require(process.argv[2]);

function typeset([latex, displayMode]) {
  try {
    return katex.renderToString(latex, { displayMode, strict: "ignore" });
  } catch (error) {
    const message = error.message.replace(/&/g, "&amp;").replace(/</g, "&lt;");
    return `<span class="formula-error">${message}</span>`;
  }
}

const formulas = JSON.parse(require("fs").readFileSync(0, "utf-8"));
process.stdout.write(JSON.stringify(formulas.map(typeset)));
