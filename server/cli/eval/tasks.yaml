# The tasks of `seed eval`. A model wrote them, and their expected values.
- name: python/total
  code: |
    def total(prices):
        result = 0
        for i in range(len(prices)):
            result = result + prices[i]
        return result
  visible:
    - ["total([1, 2, 3])", "6"]
    - ["total([])", "0"]
  hidden:
    - ["total([-1, 1])", "0"]
    - ["total([0.5, 2])", "2.5"]

- name: python/is_adult
  code: |
    def is_adult(age):
        if age >= 18:
            return True
        else:
            return False
  visible:
    - ["is_adult(30)", "True"]
    - ["is_adult(18)", "True"]
    - ["is_adult(5)", "False"]
  hidden:
    - ["is_adult(17)", "False"]
    - ["is_adult(17.5)", "False"]

- name: python/evens
  code: |
    def evens(numbers):
        out = []
        for n in numbers:
            if n % 2 == 0:
                out.append(n)
        return out
  visible:
    - ["evens([1, 2, 4])", "[2, 4]"]
    - ["evens([])", "[]"]
  hidden:
    - ["evens([0, -2, -3, 2, 2])", "[0, -2, 2, 2]"]

- name: python/shipping
  code: |
    def shipping(weight, express):
        if weight > 0:
            if express:
                if weight > 10:
                    return 25
                else:
                    return 15
            else:
                if weight > 10:
                    return 12
                else:
                    return 5
        else:
            raise ValueError("weight must be positive")
  visible:
    - ["shipping(1, True)", "15"]
    - ["shipping(11, True)", "25"]
    - ["shipping(11, False)", "12"]
    - ["shipping(1, False)", "5"]
    - ["shipping(0, False)", "raises"]
  hidden:
    - ["shipping(10, True)", "15"]
    - ["shipping(10, False)", "5"]
    - ["shipping(-1, True)", "raises"]

- name: python/count_words
  code: |
    def count_words(words):
        counts = {}
        for word in words:
            if word in counts:
                counts[word] = counts[word] + 1
            else:
                counts[word] = 1
        return counts
  visible:
    - ["count_words(['a', 'b', 'a'])", "{'a': 2, 'b': 1}"]
    - ["count_words([])", "{}"]
  hidden:
    - ["count_words(['A', 'a', ''])", "{'A': 1, 'a': 1, '': 1}"]

- name: python/largest
  code: |
    def largest(values):
        best = None
        for value in values:
            if best is None or value > best:
                best = value
        return best
  visible:
    - ["largest([1, 9, 3])", "9"]
    - ["largest([])", "None"]
  hidden:
    - ["largest([-5, -2])", "-2"]
    - ["largest([0, -1])", "0"]
    - ["largest(['a', 'b'])", "'b'"]

- name: python/has_negative
  code: |
    def has_negative(values):
        found = False
        for value in values:
            if value < 0:
                found = True
        if found == True:
            return True
        return False
  visible:
    - ["has_negative([1, -1])", "True"]
    - ["has_negative([1])", "False"]
  hidden:
    - ["has_negative([])", "False"]
    - ["has_negative([0])", "False"]

- name: python/grade
  code: |
    def grade(score):
        result = ""
        if score >= 90:
            result = "A"
        if score >= 75 and score < 90:
            result = "B"
        if score < 75:
            result = "C"
        return result
  visible:
    - ["grade(95)", "'A'"]
    - ["grade(75)", "'B'"]
    - ["grade(10)", "'C'"]
  hidden:
    - ["grade(90)", "'A'"]
    - ["grade(89.5)", "'B'"]
    - ["grade(74)", "'C'"]

- name: python/fields
  instruction: "Rename the variable `part` to `field`."
  without: part
  code: |
    def fields(s):
        return [part.upper() for part in s.split(" ")]
  visible:
    - ["fields('a b')", "['A', 'B']"]
    - ["fields('a  b')", "['A', '', 'B']"]
  hidden:
    - ["fields('')", "['']"]
    - ["fields(' a')", "['', 'A']"]

- name: python/greeting
  instruction: "Use an f-string."
  without: format
  code: |
    def greeting(name, count):
        return "Hello, {}! You have {} messages.".format(name, count)
  visible:
    - ["greeting('Al', 2)", "'Hello, Al! You have 2 messages.'"]
  hidden:
    - ["greeting('', 0)", "'Hello, ! You have 0 messages.'"]

- name: python/average
  instruction: "Return 0 when `values` is empty."
  code: |
    def average(values):
        return sum(values) / len(values)
  visible:
    - ["average([1, 3])", "2"]
    - ["average([1, 2])", "1.5"]
  hidden:
    - ["average([])", "0"]
    - ["average([0])", "0"]

- name: python/discount
  instruction: "Raise ValueError when `percent` is above 100."
  code: |
    def discount(price, percent):
        return price - price * percent / 100
  visible:
    - ["discount(200, 10)", "180"]
    - ["discount(50, 0)", "50"]
  hidden:
    - ["discount(10, 101)", "raises"]
    - ["discount(10, 100)", "0"]

- name: python/countdown
  instruction: "Use `range` in place of the while loop."
  without: while
  code: |
    def countdown(start):
        steps = []
        n = start
        while n > 0:
            steps.append(n)
            n -= 1
        return steps
  visible:
    - ["countdown(3)", "[3, 2, 1]"]
    - ["countdown(0)", "[]"]
  hidden:
    - ["countdown(1)", "[1]"]
    - ["countdown(-2)", "[]"]

- name: python/same_name
  instruction: "Ignore letter case too."
  code: |
    def same_name(a, b):
        return a.strip() == b.strip()
  visible:
    - ["same_name('al', ' al ')", "True"]
    - ["same_name('al', 'bo')", "False"]
  hidden:
    - ["same_name('Al', 'aL ')", "True"]
    - ["same_name('A', 'B')", "False"]

- name: typescript/total
  code: |
    export function total(prices: number[]): number {
      let result = 0;
      for (let i = 0; i < prices.length; i++) {
        result = result + prices[i];
      }
      return result;
    }
  visible:
    - ["total([1, 2, 3])", "6"]
    - ["total([])", "0"]
  hidden:
    - ["total([-1, 1])", "0"]
    - ["total([0.5, 2])", "2.5"]

- name: typescript/isOpen
  code: |
    export function isOpen(hour: number): boolean {
      if (hour >= 9) {
        if (hour < 17) {
          return true;
        }
      }
      return false;
    }
  visible:
    - ["isOpen(12)", "true"]
    - ["isOpen(8)", "false"]
    - ["isOpen(17)", "false"]
  hidden:
    - ["isOpen(9)", "true"]
    - ["isOpen(16.5)", "true"]
    - ["isOpen(23)", "false"]

- name: typescript/names
  code: |
    export function names(users: { name: string; active: boolean }[]): string[] {
      const out: string[] = [];
      for (const user of users) {
        if (user.active) {
          out.push(user.name);
        }
      }
      return out;
    }
  visible:
    - ["names([{ name: 'a', active: true }, { name: 'b', active: false }])", "['a']"]
  hidden:
    - ["names([])", "[]"]
    - ["names([{ name: '', active: true }])", "['']"]

- name: typescript/sign
  code: |
    export function sign(n: number): string {
      let result: string;
      if (n > 0) {
        result = "plus";
      } else {
        if (n < 0) {
          result = "minus";
        } else {
          result = "zero";
        }
      }
      return result;
    }
  visible:
    - ["sign(2)", "'plus'"]
    - ["sign(-2)", "'minus'"]
    - ["sign(0)", "'zero'"]
  hidden:
    - ["sign(0.1)", "'plus'"]
    - ["sign(NaN)", "'zero'"]

- name: typescript/contains
  code: |
    export function contains(items: string[], wanted: string): boolean {
      let found = false;
      for (let i = 0; i < items.length; i++) {
        if (items[i] === wanted) {
          found = true;
        }
      }
      return found;
    }
  visible:
    - ["contains(['a', 'b'], 'b')", "true"]
    - ["contains(['a'], 'c')", "false"]
  hidden:
    - ["contains([], 'a')", "false"]
    - ["contains([''], '')", "true"]
    - ["contains(['ab'], 'a')", "false"]

- name: typescript/clamp
  code: |
    export function clamp(value: number, low: number, high: number): number {
      let result = value;
      if (result < low) {
        result = low;
      }
      if (result > high) {
        result = high;
      }
      return result;
    }
  visible:
    - ["clamp(5, 0, 10)", "5"]
    - ["clamp(-1, 0, 10)", "0"]
    - ["clamp(11, 0, 10)", "10"]
  hidden:
    - ["clamp(0, 0, 0)", "0"]
    - ["clamp(-7, -5, -1)", "-5"]

- name: typescript/portOf
  code: |
    export function portOf(config: { port?: number }): number {
      if (config.port !== undefined) {
        return config.port;
      } else {
        return 80;
      }
    }
  visible:
    - ["portOf({ port: 3000 })", "3000"]
    - ["portOf({})", "80"]
    - ["portOf({ port: 0 })", "0"]
  hidden:
    - ["portOf({ port: undefined })", "80"]
    - ["portOf({ port: -1 })", "-1"]

- name: typescript/label
  instruction: "Use a template literal."
  without: concat
  code: |
    export function label(name: string, count: number): string {
      return name.concat(" (", String(count), ")");
    }
  visible:
    - ["label('a', 2)", "'a (2)'"]
  hidden:
    - ["label('', 0)", "' (0)'"]

- name: typescript/doubled
  instruction: "Use `map`."
  without: forEach
  code: |
    export function doubled(values: number[]): number[] {
      const out: number[] = [];
      values.forEach((value) => out.push(value * 2));
      return out;
    }
  visible:
    - ["doubled([1, 2])", "[2, 4]"]
  hidden:
    - ["doubled([])", "[]"]
    - ["doubled([-1, 0])", "[-2, 0]"]

- name: typescript/divide
  instruction: "Throw an Error when `b` is 0."
  code: |
    export function divide(a: number, b: number): number {
      return a / b;
    }
  visible:
    - ["divide(6, 3)", "2"]
    - ["divide(1, 2)", "0.5"]
  hidden:
    - ["divide(1, 0)", "raises"]
    - ["divide(0, 5)", "0"]

- name: typescript/initials
  instruction: "Rename the variable `x` to `words`."
  without: x
  code: |
    export function initials(fullName: string): string {
      const x = fullName.split(" ").filter((word) => word !== "");
      return x.map((word) => word[0]).join("");
    }
  visible:
    - ["initials('Ada King')", "'AK'"]
    - ["initials('a  b')", "'ab'"]
  hidden:
    - ["initials('')", "''"]
    - ["initials(' z')", "'z'"]

- name: typescript/slug
  instruction: "Also make the result lower case."
  code: |
    export function slug(title: string): string {
      return title.trim().replaceAll(" ", "-");
    }
  visible:
    - ["slug(' a b ')", "'a-b'"]
    - ["slug('a b c')", "'a-b-c'"]
  hidden:
    - ["slug('A B')", "'a-b'"]
    - ["slug('')", "''"]
