import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function d(i,{skip:e}){let o=[...i].slice(0,24).map(t=>`"${t}"`),s=i.size>24?` and ${i.size-24} more`:"";i.size>0&&e(`the field${i.size>1?"s":""} ${o.join(", ")}${s}`)}export{d as a};
