export const pythonBool = (value: boolean): string => (value ? 'True' : 'False');
