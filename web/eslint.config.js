import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const MARKUP = "/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/";

export default typescript.config(
  js.configs.recommended,
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, hooks.configs["recommended-latest"]],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "no-restricted-syntax": [
        "error",
        { selector: `:matches(Identifier, JSXIdentifier)[name=${MARKUP}]`, message: "A trace's text stays text." },
      ],
    },
  },
  {
    files: ["src/components/**", "src/report/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["**/explorer/**"], message: "The page has no server." }] },
      ],
    },
  },
  { rules: { eqeqeq: ["error", "smart"] } },
);
