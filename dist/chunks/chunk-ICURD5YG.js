import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function t(e,n){return`c${String(e).padStart(4,"0")}${String(n).padStart(4,"0")}`}export{t as a};
