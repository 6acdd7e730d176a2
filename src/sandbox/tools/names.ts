export const TOOL_NAMES: string[] = [];
