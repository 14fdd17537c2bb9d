// The grammar of random rules. `#int#` is an expression of that type, and `@int@` declares a variable for the rest
// of the template. T and U are any types, N is a number, and O has an order.

const quoted = (...texts: string[]) => texts.map((text) => `'${text}'`);
const words = (text: string) => text.trim().split(/\s+/);

/** Kinds of text that some function parses are types of their own here, and strings to CEL. */
export const TEXTS: Record<string, string[]> = {
  pattern: quoted('a', '^[a-z]+$', 'l+', '', '[0-9]*', '(?i)H.', '^.{2,5}$', 'a|b|', '\\\\d+', '\\\\pL', '\\\\b'),
  zone: quoted('UTC', '+05:30', '-08:00', '-00:45', '2:00', 'Nowhere', ''),
  numeral: quoted('1', '-7', '+3', '007', '1.5', '1e3', '0x10', ' 1', 'true', 'T', '9223372036854775808', 'inf'),
  ipText: quoted(
    ...words(`10.1.2.3 127.0.0.1 0.0.0.0 224.0.0.9 169.254.1.1 255.255.255.255 01.2.3.4 1.2.3 :: ::1 fe80::1 ff02::1
      2001:db8::1 2001:DB8:0:0:1:0:0:1 ::ffff:1.2.3.4 ::1.2.3.4 fe80::1%eth0 1:0:2:3:4:5:6:7`),
  ),
  cidrText: quoted(
    ...words(
      '10.0.0.0/8 10.1.2.3/24 0.0.0.0/0 10.1.2.3/32 10.0.0.0/33 10.0.0.0/08 2001:db8::/32 ::/0 ::1/128 10.0.0.0',
    ),
  ),
  urlText: quoted(
    ...words(`https://example.com:8443/p?k=1&k=2 /a/b http://[::1]:80/ example.com/x mailto:a@b.c HTTP://u:p@Host/%7Ea#f
      https://a.b/é?x=%zz&y=a+b&z //host/p https://a.b: file:///etc * https://a.b/?a;b=1`),
  ),
  quantityText: quoted(
    ...words('1 0 500m 1000m 1.5Gi 1Ki 1024 1e3 1k -2M 0.1n 1.0 8Ei 9223372036854775807 1E 12e-2 1K Mi .5 1_0'),
  ),
  semverText: quoted(
    ...words('1.2.3 1.2.3-alpha 1.2.3-alpha.1 1.2.3-1 1.2.3+b 1.10.0 v1.2.3 1.2 01.2.3 1 0.0.0 1.2.3-01 1.2-a'),
  ),
};

export const LITERALS: Record<string, string[]> = {
  bool: ['true', 'false'],
  int: words('0 1 2 3 -1 5 10 64 -7 9223372036854775807 -9223372036854775808'),
  uint: words('0u 1u 2u 7u 18446744073709551615u'),
  double: words('0.0 0.5 1.0 2.5 -1.5 1e6 1234.5678 1e-7 1e300 9007199254740993.0'),
  string: quoted(
    '',
    'a',
    'b',
    'l',
    'hello',
    ' Hi ',
    'a,b,,c',
    'é😀x',
    'my-name',
    'a.b/c',
    'x-',
    'a long text with spaces',
  ),
  bytes: ["b''", "b'hi'", "b'\\xff'", "b'more than ten bytes'"],
  duration: quoted('0s', '90s', '-1h', '1.5ms', '2540400h').map((text) => `duration(${text})`),
  timestamp: quoted(
    ...words('2024-02-29T23:59:59.5Z 1969-12-31T23:00:00-02:00 0001-01-01T00:00:00Z 9999-12-31T23:59:59Z'),
  ).map((text) => `timestamp(${text})`),
  ip: ["ip('10.1.2.3')", "ip('::1')"],
  cidr: ["cidr('10.0.0.0/8')", "cidr('::/64')"],
  url: ["url('https://example.com/a')"],
  quantity: ["quantity('1Gi')", "quantity('250m')"],
  semver: ["semver('1.2.3')"],
  format: words(`dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix dns1123SubdomainPrefix
    dns1035LabelPrefix labelValue uuid byte date datetime`).map((name) => `format.${name}()`),
};

const each = (names: string, template: (name: string) => string) => words(names).map(template);
const arithmetic = (type: string, operators: string) =>
  each(operators, (operator) => `(#${type}# ${operator} #${type}#)`);
const CLOCK = 'getHours getMinutes getSeconds getMilliseconds';
const CALENDAR = 'getFullYear getMonth getDayOfYear getDayOfMonth getDate getDayOfWeek';

/** By the type of their result. Loops over maps never depend on the order of keys, which the server shuffles. */
export const TEMPLATES: Record<string, string[]> = {
  bool: [
    ...each('== == != !=', (operator) => `(#T# ${operator} #T#)`),
    ...each('< <= > >=', (operator) => `(#O# ${operator} #O#)`),
    ...each('&& && || ||', (operator) => `(#bool# ${operator} #bool#)`),
    ...['!(#bool#)', '(#N# < #double#)', '(dyn(#T#) == dyn(#U#))', '(type(#T#) == type(#U#))', 'bool(#numeral#)'],
    ...['(#T# in #list<T>#)', '(#string# in #map<T>#)', 'has(#map<T>#.a)', '#optional<T>#.hasValue()'],
    ...each('all exists exists_one', (macro) => `#list<T>#.${macro}(@T@, #bool#)`),
    ...each('all exists existsOne', (macro) => `#list<T>#.${macro}(@int@, @T@, #bool#)`),
    ...['#map<T>#.all(@string@, #bool#)', '#map<T>#.exists(@string@, @T@, #bool#)', '#list<O>#.isSorted()'],
    ...each('contains startsWith endsWith', (name) => `#string#.${name}(#string#)`),
    ...['#string#.matches(#pattern#)', 'matches(#string#, #pattern#)', 'format.uri().validate(#urlText#).hasValue()'],
    ...each('contains equivalent intersects', (name) => `sets.${name}(#list<T>#, #list<T>#)`),
    ...['isURL(#urlText#)', 'isIP(#ipText#)', 'isCIDR(#cidrText#)', 'ip.isCanonical(#ipText#)'],
    ...each('Unspecified Loopback LinkLocalMulticast LinkLocalUnicast GlobalUnicast', (kind) => `#ip#.is${kind}()`),
    ...each('ip ipText', (type) => `#cidr#.containsIP(#${type}#)`),
    ...each('cidr cidrText', (type) => `#cidr#.containsCIDR(#${type}#)`),
    ...['isQuantity(#quantityText#)', '#quantity#.isInteger()', '#quantity#.isLessThan(#quantity#)'],
    ...['isSemver(#semverText#)', 'isSemver(#semverText#, #bool#)', '#semver#.isGreaterThan(#semver#)'],
    ...each('ip cidr url quantity semver format', (type) => `(#${type}# == #${type}#)`),
  ],
  int: [
    ...arithmetic('int', '+ - * / %'),
    ...['-(#int#)', 'size(#string#)', '#bytes#.size()', '#list<T>#.size()', 'size(#map<T>#)', '#list<int>#.sum()'],
    ...each('uint double numeral timestamp duration', (type) => `int(#${type}#)`),
    ...each('indexOf lastIndexOf', (name) => `#string#.${name}(#string#)`),
    ...each('indexOf lastIndexOf', (name) => `#string#.${name}(#string#, #int#)`),
    ...each('indexOf lastIndexOf', (name) => `#list<T>#.${name}(#T#)`),
    ...each(`${CLOCK} ${CALENDAR}`, (name) => `#timestamp#.${name}(${name.length % 2 ? '#zone#' : ''})`),
    ...each(CLOCK, (name) => `#duration#.${name}()`),
    ...['#ip#.family()', '#cidr#.prefixLength()', 'sign(#quantity#)', '#quantity#.asInteger()'],
    ...['#quantity#.compareTo(#quantity#)', '#semver#.compareTo(#semver#)'],
    ...each('major minor patch', (name) => `#semver#.${name}()`),
  ],
  uint: [...arithmetic('uint', '+ - * / %'), 'uint(#N#)', 'uint(#numeral#)', '#list<uint>#.sum()'],
  double: [
    ...arithmetic('double', '+ - * /'),
    ...['-(#double#)', 'double(#N#)', 'double(#numeral#)', '#list<double>#.sum()', '#quantity#.asApproximateFloat()'],
  ],
  string: [
    ...['(#string# + #string#)', 'string(#O#)', 'string(#ip#)', 'string(#cidr#)', '#string#.charAt(#int#)'],
    ...each('lowerAscii upperAscii trim', (name) => `#string#.${name}()`),
    ...['#string#.substring(#int#)', '#string#.substring(#int#, #int#)', 'strings.quote(#string#)'],
    ...['#string#.replace(#string#, #string#)', '#string#.replace(#string#, #string#, #int#)'],
    ...['#list<string>#.join()', '#list<string>#.join(#string#)', '#string#.find(#pattern#)'],
    ...["'%s and %d'.format([#T#, #int#])", "'%.2f %e'.format([#double#, #double#])"],
    ...["'%x %o %b'.format([#string#, #int#, #uint#])", "'%s'.format([#list<T>#])"],
    ...each('Scheme Host Hostname Port EscapedPath', (part) => `#url#.get${part}()`),
  ],
  bytes: ['(#bytes# + #bytes#)', 'bytes(#string#)'],
  duration: [...arithmetic('duration', '+ -'), '(#timestamp# - #timestamp#)', '#list<duration>#.sum()'],
  timestamp: ['(#timestamp# + #duration#)', '(#timestamp# - #duration#)', 'timestamp(#int# % 100000)'],
  ip: ['ip(#ipText#)', '#cidr#.ip()'],
  cidr: ['cidr(#cidrText#)', '#cidr#.masked()'],
  url: ['url(#urlText#)'],
  quantity: [
    ...['quantity(#quantityText#)', 'quantity(#quantityText#)', '#quantity#.add(#int#)'],
    ...['#quantity#.add(#quantity#)', '#quantity#.sub(#quantity#)'],
  ],
  semver: ['semver(#semverText#)', 'semver(#semverText#, true)'],
  format: ["format.named('labelValue').value()", 'format.named(#string#).orValue(#format#)'],
  'list<string>': [
    ...['#string#.split(#string#)', '#string#.split(#string#, #int#)', '#format#.validate(#string#).orValue([])'],
    ...['#string#.findAll(#pattern#)', '#string#.findAll(#pattern#, #int#)', "#url#.getQuery()[?'k'].orValue([])"],
  ],
};

/** R is the result's type, or its item's. */
export const GENERIC_TEMPLATES = {
  any: [
    ...['(#bool# ? #R# : #R#)', '#list<R>#[#int#]', '#list<R>#[0]', '#map<R>#[#string#]', '#map<R>#.a'],
    ...['#optional<R>#.orValue(#R#)', '#optional<R>#.value()'],
  ],
  ordered: ['#list<R>#.min()', '#list<R>#.max()'],
  list: [
    ...['[#R#]', '[#R#, #R#, #R#]', '[?#optional<R>#, #R#]', '(#list<R># + #list<R>#)', '[#optional<R>#].unwrapOpt()'],
    ...['#list<R>#.filter(@R@, #bool#)', '#list<T>#.map(@T@, #R#)', '#list<T>#.map(@T@, #bool#, #R#)'],
    ...['#list<T>#.transformList(@int@, @T@, #R#)', '#list<T>#.transformList(@int@, @T@, #bool#, #R#)'],
  ],
  map: [
    ...["{'a': #R#}", '{#string#: #R#}', "{?'a': #optional<R>#}", '#map<T>#.transformMap(@string@, @T@, #R#)'],
    ...['#map<T>#.transformMap(@string@, @T@, #bool#, #R#)', '[#T#].transformMapEntry(@int@, @T@, {#string#: #R#})'],
  ],
  optional: [
    ...['optional.of(#R#)', 'optional.ofNonZeroValue(#R#)', '#list<R>#[?#int#]', '#map<R>#[?#string#]', '#map<R>#.?a'],
    ...['#list<R>#.first()', '#list<R>#.last()', '#optional<R>#.or(#optional<R>#)'],
    ...['#optional<T>#.optMap(@T@, #R#)', '#optional<T>#.optFlatMap(@T@, #optional<R>#)'],
  ],
};
