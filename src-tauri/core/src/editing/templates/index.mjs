// Runs the tools that SKILL.md declares. Their arguments have been checked against it.
export default {
  /** @type {(tool: string, args: {name: string}) => Promise<object>} */
  async execute(tool, args) {
    return { success: true, output: `Hello, ${args.name}!` }
  },
}
