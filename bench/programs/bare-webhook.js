// The least that a validating webhook can do. Arguments: a port, and a folder with a certificate.
import fs from 'node:fs';
import https from 'node:https';

const [port, folder] = process.argv.slice(2);
const certificate = { cert: fs.readFileSync(`${folder}/tls.crt`), key: fs.readFileSync(`${folder}/tls.key`) };

function answer({ apiVersion, kind, request: { uid, object } }) {
  const allowed = object.spec.operation !== 'divide' || object.spec.number2 !== 0;
  return { apiVersion, kind, response: { uid, allowed } };
}

const server = https.createServer(certificate, (request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(answer(JSON.parse(Buffer.concat(chunks)))));
  });
});
server.listen(Number(port), '127.0.0.1');
process.on('SIGTERM', () => process.exit(0));
