/** All that `setup`, the hooks and the check have printed for one commit. */
export class CheckLog {
  text = '';

  section(title: string): void {
    this.text += `===== ${title} =====\n\n`;
  }

  /** For `onOutput` of a command, which is shown under `name`. */
  of(name: string): (output: string, failure?: string) => void {
    return (output, failure = 'passed') => {
      this.text += `${[`$ ${name}`, output, `[It ${failure}.]`].filter(Boolean).join('\n')}\n\n`;
    };
  }
}
